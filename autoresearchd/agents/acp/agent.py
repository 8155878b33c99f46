"""An agent that speaks the Agent Client Protocol, such as OpenCode or Gemini CLI. All of it runs in our sandbox."""

import os
import re
import shlex
import shutil
from pathlib import Path

from msgspec import structs

from autoresearchd.agents.acp import answer, ending, link, state, switches
from autoresearchd.agents.acp.messages import Limits, Order, Outcome
from autoresearchd.agents.protocol import Ending, Reply, Session, Task
from autoresearchd.base import environment
from autoresearchd.base.errors import Blocked
from autoresearchd.config import schema
from autoresearchd.config.kinds import AgentKind
from autoresearchd.workspace.access import Actor, Process
from autoresearchd.workspace.workspace import Workspace
from autoresearchd.workspace.worktrees import Worktree

_GREETING_SECONDS = 120
_PLAIN_COMMAND = re.compile(r"(?!exec )((?:~?/[\w./-]+)|[\w.-]+)(?: [\w ./@=:-]*)?")  # It needs no shell to be read.


class Acp:
    can_resume = True
    loads_by_itself: tuple[str, ...] = ()

    def __init__(self, config: schema.Agent) -> None:
        self._config = config
        self._command = (config.command or "").strip()

    def check(self, workspace: Workspace) -> None:
        """Starting it takes seconds. A run finds a missing login as early, and is then charged nothing."""
        plain = _PLAIN_COMMAND.fullmatch(self._command)
        if plain and not shutil.which(os.path.expanduser(plain[1])):
            raise Blocked(f"The agent ({plain[1]}) is not on PATH. Install it, or correct `agent.command`.")

    def greet(self, workspace: Workspace) -> Outcome:
        """Open a session as a run would, and ask nothing. Raises Blocked."""
        with workspace.worktree("greeting", workspace.tip(), Actor.AGENT, setup=False) as worktree:
            order = self._order(workspace, worktree, Process(Actor.AGENT, AgentKind.ACP), research=False)
            outcome, result = link.carry_out(order, _GREETING_SECONDS, on_activity=lambda _text: None)
        how, message = ending.explain(outcome, result)
        if outcome is None or how != Ending.FINISHED:
            raise Blocked(message)
        return outcome

    def run(self, task: Task) -> Reply:
        session = task.session or Session()
        outcome, result = link.carry_out(self._order_for(task, session), task.seconds, task.on_activity)
        how, message = ending.explain(outcome, result)
        if outcome is None:
            session.id = ""
            session.cost_usd = 0.0
            return Reply(how, message=message, output=result.output)

        if outcome.cost_usd is not None:
            task.on_cost(outcome.cost_usd)
        session.id = outcome.session
        session.cost_usd = outcome.reported_usd if session.id else 0.0  # A new session counts from nothing.
        found = outcome.answer
        if how == Ending.FINISHED and not found:
            found = {"description": outcome.last_text.partition("\n")[0]}
        return Reply(how, found, message, outcome.denied, result.output, model=outcome.model, warning=outcome.warning)

    def forget(self, session: Session) -> None:
        """Do nothing, as its state is removed with the worktree."""

    def describe_commands(self, workspace: Workspace, probe_dir: Path | None = None) -> str:
        return "You may run any command. It may write in the working folder and in $TMPDIR."

    def _order_for(self, task: Task, session: Session) -> Order:
        order = self._order(task.workspace, task.worktree, task.process(AgentKind.ACP), research=task.research)
        prompt = task.prompt
        if task.schema:
            prompt += f"\n\n{answer.request(task.schema)}"
        return structs.replace(
            order,
            env=order.env | task.variables,
            prompt=prompt.encode(errors="replace").decode(),
            needs_answer=bool(task.schema),
            budget_usd=task.budget_usd,
            session=session.id,
            reported_usd=session.cost_usd,
        )

    def _order(self, workspace: Workspace, worktree: Worktree, process: Process, *, research: bool) -> Order:
        folders = state.prepare(worktree.agent_state)
        shell = workspace.shell(worktree, f"{self._command} {shlex.join(self._config.args)}".strip(), process)
        access = workspace.access(worktree, process)
        writable = [*access.own, *access.granted, workspace.as_seen(worktree, access.temp)]
        return Order(
            argv=shell.argv,
            env=environment.without_admin_keys(shell.env) | folders | switches.variables(shell.env, research=research),
            folder=str(worktree.folder),
            limits=Limits(writable=[str(path) for path in writable], may_fetch=research),
            model=self._config.model,
            rates=self._config.rates,
        )
