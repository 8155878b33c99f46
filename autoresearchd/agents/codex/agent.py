"""Codex, through `codex exec`, confined to its worktree by its own sandbox."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from autoresearchd.agents import prices
from autoresearchd.agents.codex import confinement, ending, login
from autoresearchd.agents.codex.program import Program
from autoresearchd.agents.codex.stream import Stream
from autoresearchd.agents.codex.usage import TokenCounter
from autoresearchd.agents.prices import Price, Usage
from autoresearchd.agents.protocol import Ending, Reply, Schema, Session, Task
from autoresearchd.base.text import json_object
from autoresearchd.config import codex_home, schema
from autoresearchd.config.kinds import AgentKind
from autoresearchd.process import child
from autoresearchd.workspace.access import Access, Actor
from autoresearchd.workspace.workspace import Workspace

_GRACE_SECONDS = 2
_PROMPT_ON_STDIN = "-"


class Codex:
    can_resume = True
    loads_by_itself: tuple[str, ...] = ()

    def __init__(self, config: schema.Agent) -> None:
        self._config = config
        self._program = Program(config.command)

    def check(self, workspace: Workspace) -> None:
        self._program.require_working()
        login.require(self._program, self._config)

    def run(self, task: Task) -> Reply:
        access = task.access(AgentKind.CODEX)
        session = task.session or Session()
        cap_usd = session.cost_usd + task.budget_usd  # Its counts are those of the whole conversation.
        stream = Stream(task.worktree.folder, task.on_activity, task.on_session)
        counter = TokenCounter(codex_home.folder() / "sessions")
        result = child.run(
            self._arguments(task, access),
            cwd=task.worktree.folder,
            env=self._environment(task, access),
            seconds=task.seconds,
            grace=_GRACE_SECONDS,
            stdin=task.prompt,
            on_stdout=stream.feed,
            must_stop=lambda: self._must_stop(cap_usd, stream, counter),
        )
        was_capped = result.timed_out and self._is_over_cap(cap_usd, stream, counter)
        counter.read(stream.session)
        price = self._price(counter)

        if ending.never_connected(stream, result):
            task.on_cost(0.0)
        elif price:
            usage = _final_usage(stream, counter, was_capped=was_capped)
            if usage is not None:
                total_usd = price.of(usage)
                task.on_cost(max(total_usd - session.cost_usd, 0.0))
                session.cost_usd = total_usd
        session.id = stream.session or session.id
        if task.session is None:
            self.forget(session)

        how, message = ending.explain(stream, result, was_capped=was_capped)
        reply = Reply(how, _answer(stream.last_text, how), message, output=result.output, model=counter.model)
        if counter.model and not price:
            return replace(reply, warning=prices.why_unknown(counter.model))
        return reply

    def forget(self, session: Session) -> None:
        if session.id:
            self._program.call("delete", "--force", session.id)

    def describe_commands(self, workspace: Workspace, probe_dir: Path | None = None) -> str:
        return "You may run any command. It can write in the working folder, and has no network."

    def _arguments(self, task: Task, access: Access) -> list[str]:
        schema_file = task.worktree.scratch / "answer.json"
        schema_file.write_text(json.dumps(_strict(task.schema or {})))

        argv = [self._program.path, "exec", "--json", "--skip-git-repo-check"]
        argv += ["--output-schema", str(schema_file)]
        argv += confinement.arguments(task, access)
        if self._config.model:
            argv += ["--model", self._config.model]
        argv += self._config.args
        if task.session and task.session.id:
            argv += ["resume", task.session.id]
        argv.append(_PROMPT_ON_STDIN)
        return argv

    def _environment(self, task: Task, access: Access) -> dict[str, str]:
        env = task.workspace.environment(task.worktree, Actor.AGENT) | task.variables
        env["TMPDIR"] = str(access.temp / "tmp")
        return login.variables(self._program, self._config.billing, env)

    def _must_stop(self, cap_usd: float, stream: Stream, counter: TokenCounter) -> bool:
        if stream.completed:
            return stream.lingering.is_overdue()
        return self._is_over_cap(cap_usd, stream, counter)  # Codex has no cap of its own.

    def _is_over_cap(self, cap_usd: float, stream: Stream, counter: TokenCounter) -> bool:
        usage = counter.read(stream.session)
        price = self._price(counter)
        return usage is not None and price is not None and price.of(usage) >= cap_usd

    def _price(self, counter: TokenCounter) -> Price | None:
        return prices.find(self._config.rates, counter.model)


def _strict(wanted: Schema) -> Schema:
    """Make every field of a schema required, as OpenAI takes no other kind."""
    if "items" in wanted:
        return wanted | {"items": _strict(wanted["items"])}
    if "properties" not in wanted:
        return wanted
    fields = {name: _strict(field) for name, field in wanted["properties"].items()}
    return wanted | {"properties": fields, "required": list(fields), "additionalProperties": False}


def _final_usage(stream: Stream, counter: TokenCounter, *, was_capped: bool) -> Usage | None:
    """Count a run's tokens, or return None if some may have gone uncounted, as at the time limit or after a crash."""
    has_failed = stream.failure is not None
    if has_failed and not stream.was_answered:
        return counter.read(stream.session) or Usage()

    usage = stream.usage
    if usage is None and (was_capped or has_failed):
        usage = counter.read(stream.session)
    if usage == Usage():  # The provider gives no counts.
        return None
    return usage


def _answer(last_text: str, how: Ending) -> dict[str, Any]:
    """Find the object that the agent ended with. If it finished without one, its first line describes the change."""
    lines = last_text.strip().split("\n")
    answer = json_object(last_text) or json_object(lines[-1])
    if not answer and how == Ending.FINISHED:
        return {"description": lines[0]}
    return answer
