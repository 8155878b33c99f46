"""The project's agent, with each call paid for from one experiment's cap."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from autoresearchd.agents import stored_sessions
from autoresearchd.agents.protocol import Agent, Ending, Reply, Role, Schema, Task, Terms
from autoresearchd.base.text import printable, tail
from autoresearchd.experiment.model import Errored, Plan
from autoresearchd.gate import quota
from autoresearchd.gate.wallet import Wallet
from autoresearchd.log import records
from autoresearchd.log.progress import Progress
from autoresearchd.log.words import Reason
from autoresearchd.workspace.workspace import Workspace
from autoresearchd.workspace.worktrees import Worktree

_LEAST_USD = 0.0001  # Claude Code refuses a cap of 0.
# Shares of the cap. A critic that is the probe's writer too is called by itself only if that gave no answer.
_CRITICS_SHARE = 0.2
_SPARE_CRITICS_SHARE = 0.1
_WRITERS_SHARE = 0.3
_MOST_OUTPUT = 400_000
_DOING = {
    Role.EDIT: "the agent is at work",
    Role.REWORK: "the agent is reworking its change",
    Role.REFINE: "the agent is trying again",
    Role.PROBE: "a fresh agent is writing a probe",
    Role.CRITIC: "the critic is reading",
    Role.JUDGE: "the judge is reading",
    Role.CASE: "the agent is doing a case",
    Role.REPLAY: "replaying a request",
}


class AgentFailed(Exception):
    """The agent could not do its task, which says nothing about the idea."""

    def __init__(self, reason: Reason, detail: str) -> None:
        super().__init__(detail)
        self.verdict = Errored(reason, detail)


def run_paid(agent: Agent, task: Task) -> Reply:
    """Run an agent, unless the plan has been used up since the gate opened. More could be paid overage."""
    if used_up := quota.why_used_up(task.workspace.project.agent):
        task.on_cost(0.0)
        return Reply(Ending.RATE_LIMITED, message=used_up)
    return agent.run(task)


@dataclass(kw_only=True)
class PaidAgent:
    agent: Agent
    plan: Plan
    wallet: Wallet
    judging_share: float  # Of the cap, which authors must leave for the mode's checks.
    workspace: Workspace
    progress: Progress
    note: Callable[[str], None]
    note_model: Callable[[str], None]
    block_project: Callable[[str], None]
    _has_probed: bool = field(default=False, init=False)
    _output: str = field(default="", init=False)

    def ask(
        self,
        role: Role,
        prompt: str,
        worktree: Worktree,
        *,
        schema: Schema | None = None,
        read_only: bool = False,
        research: bool = False,
        part: float = 1,
        terms: Terms | None = None,
        probe_dir: Path | None = None,
    ) -> Reply:
        """Run the agent once. With no `terms`, it may spend that `part` of its role's allowance. Raises AgentFailed."""
        self._announce(role)
        terms = terms or Terms(self.allowance(role) * part, self.workspace.seconds)
        budget_usd = max(terms.usd, _LEAST_USD)
        task = Task(
            role=role,
            prompt=prompt,
            workspace=self.workspace,
            worktree=worktree,
            number=self.plan.number,
            mode=self.plan.mode,
            budget_usd=budget_usd,
            seconds=terms.seconds,
            session=terms.session,
            on_activity=self.progress.note,
            on_cost=self.wallet.open_call(budget_usd),
            on_session=partial(stored_sessions.note, self.plan.project, self.plan.number),
            schema=schema,
            read_only=read_only,
            research=research,
            probe_dir=probe_dir,
            wiki=self.plan.wiki if role.is_author else None,  # It holds the accounts of authors.
        )
        self._has_probed |= role == Role.PROBE
        reply = run_paid(self.agent, task)
        self._save_output(role, reply.output)
        if reply.warning:
            self.note(reply.warning)
        self.note_model(reply.model or self.plan.project.agent.model or "")
        self._require_usable(reply)
        return reply

    def can_afford(self, role: Role) -> bool:
        return self.allowance(role) >= _LEAST_USD

    def require_money(self, role: Role) -> None:
        if not self.can_afford(role):
            if role == Role.CASE:
                whom = "the cases"
            else:
                whom = f"the {role}"
            raise AgentFailed(Reason.AGENT_ERROR, f"the cap left nothing for {whom}. Raise budget.experiment_usd.")

    def allowance(self, role: Role) -> float:
        """What is left of the cap, less the shares of those whose turn comes later."""
        scrutiny = self.plan.scrutiny
        kept_back = 0.0
        if scrutiny.has_critic and role != Role.CRITIC:
            kept_back += _SPARE_CRITICS_SHARE if scrutiny.is_one_call else _CRITICS_SHARE
        if scrutiny.has_writer and role.is_author and not self._has_probed:  # A rework can do with the first probe.
            kept_back += _WRITERS_SHARE
        if role.is_author:
            kept_back += self.judging_share
        return self.wallet.left_usd - kept_back * self.plan.allowance_usd

    def _announce(self, role: Role) -> None:
        doing = f"#{self.plan.number}: {_DOING[role]}"
        if role.is_author:
            self.progress.editing(doing)
        else:
            self.progress.measuring(doing)

    def _save_output(self, role: Role, output: str) -> None:
        self._output = tail(f"{self._output}--- {role} ---\n{printable(output)}\n", _MOST_OUTPUT)
        records.write(self.plan.project.name, self.plan.number, "output.txt", self._output.encode())

    def _require_usable(self, reply: Reply) -> None:
        match reply.ending:
            case Ending.LIMIT:
                self.note(reply.message)
            case Ending.RATE_LIMITED:
                raise AgentFailed(Reason.RATE_LIMITED, reply.message)
            case Ending.BLOCKED:
                self.block_project(reply.message)
                raise AgentFailed(Reason.AGENT_ERROR, reply.message)
            case Ending.FAILED:
                raise AgentFailed(Reason.AGENT_ERROR, reply.message)
