"""Authors turn a plan into a proposal. The usual one is the project's agent.

The others are a sweep (`modes/sweep/mode.py`), an MCP client (`mcp/by_hand.py`), an earlier winner (`winners.py`)
and a saved patch (`saved_patch.py`).
"""

from abc import ABC, abstractmethod
from dataclasses import replace

from autoresearchd.agents.protocol import Role
from autoresearchd.base.signals import Ended
from autoresearchd.base.text import listing
from autoresearchd.experiment.draft import Draft
from autoresearchd.experiment.mode import Mode
from autoresearchd.experiment.model import Errored, Judged, Lost, Plan, Proposal
from autoresearchd.experiment.paid_agent import AgentFailed, PaidAgent
from autoresearchd.log import records
from autoresearchd.log.words import Reason

_DENIED_HINT = "Check the project's .claude/settings.json, and that bubblewrap and socat are installed."


class Author(ABC):
    @abstractmethod
    def propose(self, plan: Plan) -> Proposal: ...

    def rework(self, broken: Proposal, failure: Lost) -> Proposal:
        """Change a proposal so that it may pass. An author that cannot returns the same candidate."""
        return broken

    def interrupted(self) -> Judged:
        """What to record if the process is asked to end. Most authors leave that to recovery, and raise Ended."""
        raise Ended


class AgentAuthor(Author):
    def __init__(self, agent: PaidAgent, draft: Draft, mode: Mode) -> None:
        self._agent = agent
        self._draft = draft
        self._mode = mode
        self._reworks_done = 0

    def propose(self, plan: Plan) -> Proposal:
        prompt = self._mode.prompt(plan)
        records.write(plan.project.name, plan.number, "prompt.md", prompt.encode())
        proposal = self._edit(Role.EDIT, prompt, self._draft.blank())
        return self._draft.mark_if_repeat(proposal)

    def rework(self, broken: Proposal, failure: Lost) -> Proposal:
        if self._reworks_done >= broken.plan.project.rework or not self._agent.can_afford(Role.REWORK):
            return broken
        self._reworks_done += 1
        first_line = failure.detail.partition("\n")[0] or failure.reason
        self._draft.note(f"sent back for repair: {first_line}")
        reworked = self._edit(Role.REWORK, self._mode.rework_prompt(broken, failure), broken)

        if isinstance(reworked.fault, Lost):
            return reworked
        if reworked.fault:
            self._draft.note(f"the repair failed: {reworked.fault.detail}")
        if reworked.fault or not reworked.candidate.files:
            return replace(broken, account=reworked.account)
        return reworked

    def _edit(self, role: Role, prompt: str, before: Proposal) -> Proposal:
        """Run the agent, and commit what then differs from the base, whatever the agent did with git."""
        try:
            with self._draft.watching_links(is_confined=self._agent.workspace.sandboxed):
                reply = self._agent.ask(
                    role,
                    prompt,
                    self._draft.worktree,
                    schema=self._mode.answer_schema(),
                    read_only=self._mode.read_only,
                    research=self._mode.may_research(before.plan),
                )
        except AgentFailed as failure:
            return replace(before, fault=failure.verdict)
        proposal = self._draft.commit(before, reply.answer)
        if reply.denied and not proposal.fault:
            return self._with_denials(proposal, reply.denied)
        return proposal

    def _with_denials(self, proposal: Proposal, tools: list[str]) -> Proposal:
        denied = f"the agent was denied {listing(tools)}"
        if self._mode.makes_changes and not proposal.candidate.files:
            return replace(
                proposal, fault=Errored(Reason.AGENT_ERROR, f"{denied}, and changed nothing. {_DENIED_HINT}")
            )
        self._draft.note(denied)
        return proposal
