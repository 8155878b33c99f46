"""The project's agent as an author."""

from dataclasses import replace

from autoresearchd.agents.protocol import Reply, Role, Terms
from autoresearchd.base.text import bullets, headline, listing
from autoresearchd.experiment.authors.author import Author
from autoresearchd.experiment.authors.conversation import Conversation
from autoresearchd.experiment.authors.draft import Draft
from autoresearchd.experiment.mode import Mode
from autoresearchd.experiment.model import Account, Errored, Judged, Lost, Plan, Proposal, Won
from autoresearchd.experiment.notes import Notebook
from autoresearchd.experiment.paid_agent import AgentFailed, PaidAgent
from autoresearchd.experiment.prompt import guidance, rounds
from autoresearchd.experiment.prompt.editing import Briefing
from autoresearchd.experiment.prompt.layout import Section, assemble
from autoresearchd.log import records
from autoresearchd.log.words import Reason

_DENIED_HINT = "Check the project's .claude/settings.json, and the sandbox, with `autoresearchd doctor`."


class AgentAuthor(Author):
    def __init__(self, agent: PaidAgent, draft: Draft, mode: Mode) -> None:
        self._agent = agent
        self._draft = draft
        self._mode = mode
        self._conversation = Conversation(agent, self._ask)
        self._notebook = Notebook(mode.project.name)
        self._standing = self._standing_sections()
        self._reworks_done = 0

    def propose(self, plan: Plan) -> Proposal:
        prompt = self._mode.prompt(plan, self._briefing(rounds_left=self.most_rounds(plan)))
        records.write(plan.project.name, plan.number, "prompt.md", prompt.encode())
        proposal = self._edit(Role.EDIT, prompt, self._draft.blank())
        return self._draft.mark_if_repeat(proposal)

    def rework(self, broken: Proposal, failure: Lost) -> Proposal:
        """Have a fresh agent mend the change, with a time limit of its own."""
        if self._reworks_done >= broken.plan.project.rework or not self._agent.can_afford(Role.REWORK):
            return broken
        self._reworks_done += 1
        first_line = headline(failure.detail) or failure.reason
        self._draft.note(f"sent back for rework: {first_line}")
        means = _means(self._agent.workspace.seconds, self._agent.allowance(Role.REWORK))
        prompt = self._mode.rework_prompt(broken, failure, self._briefing_with([means]))
        reworked = self._edit(Role.REWORK, prompt, broken)

        if isinstance(reworked.fault, Lost):
            return reworked
        if reworked.fault:
            self._draft.note(f"the rework failed: {reworked.fault.detail}")
        if reworked.fault or not reworked.candidate.files:
            return replace(broken, account=reworked.account)
        return reworked

    def most_rounds(self, plan: Plan) -> int:
        if not self._mode.has_rounds:
            return 1
        return plan.project.most_rounds(is_slow=plan.baseline.slow)

    def refine(self, version: Judged, number: int) -> Proposal:
        last, verdict = version
        assert isinstance(verdict, Won | Lost)
        if not self._conversation.has_room_for_a_round():
            return last
        briefing = self._briefing(rounds_left=self.most_rounds(last.plan) - number)
        profile = self._mode.profile_of(last) if verdict.evidence.metric else ""
        result = rounds.result(number, verdict, profile)
        if self._conversation.is_remembered:
            prompt = assemble([*result, Section("", bullets(briefing.means))])
        else:
            prompt = self._mode.refine_prompt(last.plan, result, briefing)

        refined = self._edit(Role.REFINE, prompt, replace(last, account=Account()))
        if refined.fault:
            self._draft.note(f"the round after version {number} failed: {refined.fault.detail}")
        return replace(refined, account=refined.account.filled_from(vars(last.account)))

    def go_back_to(self, version: Proposal) -> None:
        self._draft.go_back_to(version)

    def close(self) -> None:
        self._conversation.close()

    def _standing_sections(self) -> list[Section]:
        """What is the same in every experiment. It is read before the agent can change it."""
        agent = self._agent.agent
        sections = []
        if not self._mode.read_only:  # There, it is told to run nothing.
            sections.append(Section("## Commands", agent.describe_commands(self._agent.workspace)))
        if not self._mode.project.edits_claude_config:  # There, those files are the subject.
            sections.append(guidance.instructions(self._draft.worktree, leaving_out=agent.loads_by_itself))
        return sections

    def _briefing(self, rounds_left: int) -> Briefing:
        means = [_means(self._conversation.seconds_left, self._conversation.usd_left)]
        if rounds_left > 1:
            means.append(
                f"Up to {rounds_left} versions of yours are measured, and you are told each result. Time and money "
                "are for all of them, and measuring takes none of your time, so leave precise timing to that."
            )
        return self._briefing_with(means)

    def _briefing_with(self, means: list[str]) -> Briefing:
        return Briefing([*self._standing, guidance.lasting_notes(self._mode.project.name)], means)

    def _edit(self, role: Role, prompt: str, before: Proposal) -> Proposal:
        """Run the agent, and commit what then differs from the base, whatever the agent did with git."""
        try:
            if role == Role.REWORK:
                reply = self._ask(role, prompt, terms=None)
            else:
                reply = self._conversation.say(role, prompt)
        except AgentFailed as failure:
            return replace(before, fault=self._draft.links.fault or failure.verdict)
        if why_not := self._notebook.rewrite(reply.answer.get("notes")):
            self._draft.note(f"the agent's notes were not saved, as {why_not}")
        proposal = self._draft.commit(before, reply.answer)
        if reply.denied and not proposal.fault:
            return self._with_denials(proposal, reply.denied)
        return proposal

    def _ask(self, role: Role, prompt: str, terms: Terms | None) -> Reply:
        with self._draft.links.watching(is_confined=self._agent.workspace.sandboxed):
            return self._agent.ask(
                role,
                prompt,
                self._draft.worktree,
                schema=self._mode.answer_schema(),
                read_only=self._mode.read_only,
                research=self._mode.may_research(self._agent.plan),
                terms=terms,
            )

    def _with_denials(self, proposal: Proposal, denials: list[str]) -> Proposal:
        """Record what the agent was denied.

        One that was refused once, and found nothing to change, was not kept from working.
        """
        denied = f"the agent was denied {listing(sorted(set(denials)))}"
        if len(denials) > 1 and self._mode.makes_changes and not proposal.candidate.files:
            fault = Errored(Reason.AGENT_ERROR, f"{denied}, and changed nothing. {_DENIED_HINT}")
            return replace(proposal, fault=fault)
        self._draft.note(denied)
        return proposal


def _means(seconds: float, usd: float) -> str:
    return f"You have {seconds / 60:.3g} minutes and ${usd:.2f}."
