"""Codex, through `codex exec`, confined to its checkout by its own sandbox."""

import json
import os
import re
import shutil
from pathlib import Path

from autoresearchd.agents.codex import confinement
from autoresearchd.agents.codex.stream import Meter, Stream, Usage
from autoresearchd.agents.protocol import Ending, Reply, Schema, Task
from autoresearchd.base.errors import Blocked
from autoresearchd.base.text import json_object, one_line
from autoresearchd.config import codex_home, schema
from autoresearchd.process import child
from autoresearchd.workspace.workspace import Workspace, last_lines

_GRACE_SECONDS = 2
_ERRAND_SECONDS = 60

_LOG_IN = "Log in with `codex login`, or set CODEX_API_KEY."
_STATUS = r"(?:unexpected status|exceeded retry limit, last status:) "

# A failed turn has no code, only words. Codex's own come first, so a server's or a file's cannot be taken for them.
_ERRORS: list[tuple[str, Ending, str]] = [
    (rf"{_STATUS}401|Your access token could not be refreshed|Missing environment variable", Ending.BLOCKED, _LOG_IN),
    (rf"{_STATUS}402|Quota exceeded|To use Codex with your ChatGPT plan", Ending.BLOCKED, "Add credit to the account."),
    (rf"{_STATUS}(?:429|5\d\d)|You.ve hit your usage limit", Ending.RATE_LIMITED, ""),
    (r"Selected model is at capacity|We.re currently experiencing high demand", Ending.RATE_LIMITED, ""),
]


class Codex:
    def __init__(self, settings: schema.Agent) -> None:
        self._settings = settings
        name = os.path.expanduser(settings.command or "codex")
        self._program = os.path.abspath(found) if (found := shutil.which(name)) else name

    def check(self, workspace: Workspace) -> None:
        if not shutil.which(self._program):
            raise Blocked(
                f"Codex ({one_line(self._program)}) is not on PATH. "
                "Install it with `npm install -g @openai/codex`, or set `agent.command`."
            )
        # Without its sandbox Codex can run no command, and would spend the cap on finding that out.
        if not (probe := self._errand("sandbox", "--permission-profile", ":read-only", "--", "true")).ok:
            raise Blocked(
                "Codex cannot run a command in its sandbox. Update it with `npm install -g @openai/codex`, "
                f"and see what `codex doctor` says.\n{last_lines(probe.output)}"
            )
        self._require_login()

    def run(self, task: Task) -> Reply:
        stream, meter = Stream(task.worktree.folder, task.on_activity), Meter(codex_home.folder() / "sessions")
        rates = self._settings.rates

        def is_over_cap() -> bool:
            """Codex has no cap of its own."""
            usage = meter.read(stream.session) if rates else None
            return bool(rates and usage and usage.cost_usd(rates) >= task.budget_usd)

        result = child.run(
            self._arguments(task),
            cwd=task.worktree.folder,
            env=self._environment(task),
            seconds=task.workspace.seconds,
            grace=_GRACE_SECONDS,
            stdin=task.prompt,
            on_stdout=stream.feed,
            must_stop=is_over_cap,
        )
        was_capped = result.timed_out and is_over_cap()
        if _never_connected(stream, result):
            task.on_cost(0.0)
        elif rates and (usage := _final_usage(stream, meter, was_capped=was_capped)):
            task.on_cost(usage.cost_usd(rates))
        if stream.session:
            self._errand("delete", "--force", stream.session)
        ending, message = _ending(stream, result, was_capped=was_capped)
        answer = json_object(stream.last_text) or json_object(stream.last_text.strip().rpartition("\n")[2])
        if ending == Ending.FINISHED and not answer:
            answer = {"description": stream.last_text.strip().split("\n")[0]}
        return Reply(ending, answer, message, output=result.output)

    def _arguments(self, task: Task) -> list[str]:
        file = task.worktree.scratch / "answer.json"
        file.write_text(json.dumps(_strict(task.schema or {})))
        return [
            *(self._program, "exec", "--json", "--skip-git-repo-check", "--output-schema", str(file)),
            "--ignore-rules",  # A command that the user's rules allow would run outside the sandbox.
            *confinement.arguments(task),
            *(("--model", self._settings.model) if self._settings.model else ()),
            *self._settings.args,
            "-",
        ]

    def _environment(self, task: Task) -> dict[str, str]:
        env = task.workspace.environment(task.worktree, "agent") | {"TMPDIR": str(task.worktree.temp / "tmp")}
        env.pop("CODEX_API_KEY", None)  # It would outrank the login.
        billing, key = self._settings.billing, _api_key()
        if key and (billing == "api" or (billing == "auto" and not self._is_logged_in())):
            env["CODEX_API_KEY"] = key
        return env

    def _require_login(self) -> None:
        if any(re.match(r"-p|--profile|--oss|.*model_provider", word) for word in self._settings.args):
            return  # Only a run can tell which provider these choose.
        theirs = codex_home.settings()
        name = str(theirs.get("model_provider", "openai"))
        provider = codex_home.table(codex_home.table(theirs, "model_providers"), name)
        if variable := provider.get("env_key"):
            if not os.environ.get(str(variable)):
                raise Blocked(f"Codex's provider {name!r} takes its key from {variable}, which is not set. Set it.")
        elif name == "openai" or provider.get("requires_openai_auth"):
            on_plan = self._settings.billing == "subscription"
            if (on_plan or not _api_key()) and not self._is_logged_in():
                raise Blocked(f"Codex is not logged in. {'Log in with `codex login`.' if on_plan else _LOG_IN}")

    def _is_logged_in(self) -> bool:
        return self._errand("login", "status").ok

    def _errand(self, *arguments: str) -> child.Result:
        """A command of Codex's that asks no model."""
        return child.run([self._program, *arguments], cwd=Path("/"), env=os.environ, seconds=_ERRAND_SECONDS)


def _strict(wanted: Schema) -> Schema:
    """OpenAI takes only schemas in which every field is required."""
    if "items" in wanted:
        return wanted | {"items": _strict(wanted["items"])}
    if "properties" not in wanted:
        return wanted
    fields = {name: _strict(each) for name, each in wanted["properties"].items()}
    return wanted | {"properties": fields, "required": list(fields), "additionalProperties": False}


def _api_key() -> str | None:
    """`codex exec` itself reads only the first."""
    return os.environ.get("CODEX_API_KEY") or os.environ.get("OPENAI_API_KEY")


def _never_connected(stream: Stream, result: child.Result) -> bool:
    """Without a network, Codex tries again for ever."""
    return result.timed_out and not stream.was_answered and bool(stream.last_retry)


def _final_usage(stream: Stream, meter: Meter, *, was_capped: bool) -> Usage | None:
    """None where tokens may have gone uncounted: at the time limit, after a crash, or if the provider gives none."""
    if stream.failure is not None and not stream.was_answered:
        return meter.read(stream.session) or Usage()
    usage = stream.usage or (meter.read(stream.session) if was_capped or stream.failure is not None else None)
    return None if usage == Usage() else usage


def _ending(stream: Stream, result: child.Result, *, was_capped: bool) -> tuple[Ending, str]:
    if stream.completed:
        return Ending.FINISHED, ""
    if _never_connected(stream, result):
        return Ending.RATE_LIMITED, f"Codex got no answer before its time limit: {one_line(stream.last_retry, 400)}"
    if was_capped:
        return Ending.LIMIT, "the agent reached the experiment's cap"
    if result.timed_out:
        return Ending.LIMIT, "the agent reached its time limit"
    if stream.failure is None:
        return Ending.FAILED, f"Codex exited with {result.code} and no result\n{last_lines(result.output)}"
    said = f"Codex: {one_line(stream.failure, 400).rstrip('.')}."
    for pattern, ending, next_step in _ERRORS:
        if re.match(pattern, stream.failure):
            return ending, f"{said} {next_step}".strip()
    return Ending.FAILED, said
