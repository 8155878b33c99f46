"""Rounds: an author sees how each version measures, and may try again. The best one goes on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from autoresearchd.experiment.authors.author import Author
from autoresearchd.experiment.bench import Check
from autoresearchd.experiment.edits import won_version
from autoresearchd.experiment.mode import Mode
from autoresearchd.experiment.model import PASSED, Evidence, Judged, Lost, Plan, Proposal, Verdict, Won, evidence_of
from autoresearchd.log import wording
from autoresearchd.log.words import Reason


class Checker(Protocol):
    """How a version is judged. `run.py` does that."""

    def check(self, proposal: Proposal, checks: Sequence[Check], so_far: Evidence = PASSED) -> Judged: ...

    def rework(self, judged: Judged, checks: Sequence[Check]) -> Judged: ...


@dataclass(frozen=True)
class Tried:
    """What has come of the rounds."""

    versions: list[Judged]  # Each after the mode's `checks`, and before its `last_checks`.
    last_answer: Proposal | None  # Of an author that was asked again. It need not have become a version.

    @property
    def measured(self) -> int:
        return sum(map(_is_measured, self.versions))


@dataclass(frozen=True)
class Rounds:
    author: Author
    mode: Mode
    checker: Checker
    note: Callable[[str], None]  # Adds a remark to the experiment's row.

    def try_versions(self, plan: Plan) -> Tried:
        """Have the author try versions until the rounds, the time or the money run out.

        A later version that breaks gets the next round, so that the reworks are left for the one that goes on.
        """
        checks = self.mode.checks
        first = self.checker.check(self.author.propose(plan), checks)
        versions = [self.checker.rework(first, checks)]
        self._record_latest(versions)

        answer = None
        while _may_go_on(versions) and len(versions) < self.author.most_rounds(plan):
            answer = self.author.refine(versions[-1], len(versions))
            if not _is_new_version(answer, versions):
                break
            versions.append(self.checker.check(answer, checks))
            self._record_latest(versions)
        return Tried(versions, answer)

    def confirm_best(self, tried: Tried) -> Judged:
        """Give the experiment its verdict. The proposal that goes with it has the lessons of all the rounds."""
        proposal, verdict = self._best(tried)
        if tried.last_answer:
            self.author.go_back_to(proposal)
            proposal = replace(proposal, account=proposal.account.with_lessons_of(tried.last_answer.account))
        return Judged(replace(proposal, rounds=tried.measured), verdict)

    def _best(self, tried: Tried) -> Judged:
        """Find the best version that passes all checks, or else the one that came nearest."""
        answer = tried.last_answer
        if answer and answer.fault and _spoils_evaluation(answer.fault):
            return Judged(answer, answer.fault)

        ranked = _ranked(tried.versions)
        winners = [version for version in ranked if isinstance(version.verdict, Won)]
        fallen = []
        for winner in winners:
            judged = self._confirm(winner, tried)
            if not isinstance(judged.verdict, Lost) or _spoils_evaluation(judged.verdict):
                return judged
            fallen.append(judged)
        return (fallen or ranked)[0]

    def _confirm(self, winner: Judged, tried: Tried) -> Judged:
        """Take a round's winner through the last checks. The best of several may be the luckiest, so it meets all."""
        if tried.last_answer:  # Else the worktree has not changed.
            self.author.go_back_to(winner.proposal)
        if tried.measured > 1:
            judged = self.checker.check(winner.proposal, self.mode.all_checks)
        else:
            judged = self.checker.check(winner.proposal, self.mode.last_checks, so_far=evidence_of(winner.verdict))
        return self.checker.rework(judged, self.mode.all_checks)

    def _record_latest(self, versions: list[Judged]) -> None:
        """Note how the latest version has fared, and save it if it is the best winner so far."""
        latest = versions[-1]
        if isinstance(latest.verdict, Won) and latest is _ranked(versions)[0]:
            won_version.save(latest.proposal)
        if len(versions) == 2:  # A single version needs no telling apart.
            self.note(_describe(1, versions[0].verdict))
        if len(versions) > 1:
            self.note(_describe(len(versions), latest.verdict))


def _may_go_on(versions: list[Judged]) -> bool:
    """Whether there is a result to tell. An error ends the rounds, and so does a first version that is not measured."""
    return _is_measured(versions[0]) and isinstance(versions[-1].verdict, Won | Lost)


def _is_new_version(answer: Proposal, versions: list[Judged]) -> bool:
    if answer.fault or not answer.candidate.files:
        return False
    return all(answer.candidate.tree != version.proposal.candidate.tree for version in versions)


def _spoils_evaluation(verdict: Verdict) -> bool:
    return isinstance(verdict, Lost) and verdict.spoils_evaluation


def _is_measured(version: Judged) -> bool:
    return isinstance(version.verdict, Won | Lost) and version.verdict.evidence.metric is not None


def _ranked(versions: list[Judged]) -> list[Judged]:
    """Sort the best to the front. Of two equals, the earlier comes first."""
    return sorted(versions, key=_merit, reverse=True)


def _merit(version: Judged) -> tuple[bool, bool, bool, float]:
    verdict = version.verdict
    return isinstance(verdict, Won), verdict.reason == Reason.UNDECIDED, _is_measured(version), _gain(version)


def _gain(version: Judged) -> float:
    """The gain by which a version ranks. Of a suite, only the benchmarks that have changed count: the rest is noise."""
    metric = evidence_of(version.verdict).metric
    if metric is None:
        return 0.0
    if metric.benchmarks:
        return sum(each.gain or 0.0 for each in metric.benchmarks if each.least_change > 0)
    return metric.gain or 0.0


def _describe(number: int, verdict: Verdict) -> str:
    outcome = f"version {number}: {verdict.reason}"
    metric = evidence_of(verdict).metric
    if metric is None or metric.gain is None:
        return outcome
    return f"{outcome}, {wording.percent(metric.gain)}"
