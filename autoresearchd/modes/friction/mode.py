"""`judge` on `~/.claude`, with `transcripts` on: each experiment sets out to prevent one friction."""

from dataclasses import replace

from autoresearchd.base.text import bullets, listing
from autoresearchd.experiment.checks import critic
from autoresearchd.experiment.model import Account, Plan, Proposal
from autoresearchd.experiment.prompt.layout import Section
from autoresearchd.friction.model import Friction
from autoresearchd.log import rows
from autoresearchd.modes.friction import briefing, checks, choosing, replay
from autoresearchd.modes.judge.mode import FREE_CHECKS, Judge

_NONE_LEFT = "no friction is left in your sessions, so nothing is spent until some recurs"


class Prevent(Judge):
    name = "friction"
    checks = (
        *FREE_CHECKS,
        checks.adds_few_tokens,
        checks.prevents_its_friction,
        critic.approves,
    )
    judging_share = 0.6
    queues_next_ideas = False
    finishes_for_now = True

    def why_finished(self, base: str, baseline: rows.Baseline) -> str | None:
        if self.can_try_ideas() or self.next_subject():
            return None
        if self._open_frictions():
            return f"{_NONE_LEFT}. `autoresearchd friction` has suggestions for single repositories"
        return _NONE_LEFT

    def can_try_ideas(self) -> bool:
        """Whether the user has queued an idea. Only theirs are reason enough to spend."""
        return any(idea.by is None for idea in self._log.past.waiting_ideas())

    def next_subject(self) -> str:
        """The key of the next friction to prevent."""
        return next((friction.key for friction in self._open_frictions() if friction.repository is None), "")

    def brief(self, plan: Plan) -> list[Section]:
        friction = choosing.by_key(self.project, plan.subject)
        if friction is None:
            return super().brief(plan)
        is_replayed = replay.is_possible(friction, self.project)
        criteria = Section("## The owner's criteria", bullets(self.project.criteria), 2)
        return [*briefing.sections(friction, is_replayed=is_replayed), criteria, self._checks_section()]

    def may_research(self, plan: Plan) -> bool:
        return False  # An excerpt must not end up in a search.

    def account_of(self, proposal: Proposal) -> Account:
        """The author may quote the user, so the description is ours, and the author's joins the hypothesis."""
        account = proposal.account
        if not proposal.plan.subject or proposal.earlier_win:
            return account
        description = "leave a recurring friction as it is"
        if files := sorted(proposal.candidate.files):
            description = f"prevent a recurring friction, in {listing(files)}"
        hypothesis = ": ".join(filter(None, [account.description, account.hypothesis]))
        return replace(account, description=description, hypothesis=hypothesis)

    def _open_frictions(self) -> list[Friction]:
        return choosing.open_ones(choosing.listed(self.project), self._log.past.frictions)
