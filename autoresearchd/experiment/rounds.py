"""Rounds: an author sees how each version measures, and may try again. The best one goes on."""

from dataclasses import replace

from autoresearchd.experiment.edits import won_version
from autoresearchd.experiment.judging import Ladder, judge
from autoresearchd.experiment.model import Judged, Lost, Proposal, Won, evidence_of
from autoresearchd.log import wording
from autoresearchd.log.words import Reason


class Rounds:
    def __init__(self, ladder: Ladder) -> None:
        self.versions: list[Judged] = []  # Each after the checks of a round.
        self._ladder = ladder
        self._author = ladder.author
        self._mode = ladder.mode
        self._last_words: Proposal | None = None

    def play(self, proposal: Proposal) -> None:
        """A later version that breaks gets the next round, so that the repairs are left for the one that goes on."""
        most = self._author.most_rounds(proposal.plan)
        checks = self._mode.checks_of_a_round
        version = self._ladder.climb(proposal, checks)
        self._add(version)
        while self._measured() and isinstance(version.verdict, Won | Lost) and len(self.versions) < most:
            proposal = self._last_words = self._author.refine(version, len(self.versions))
            trees = {each.proposal.candidate.tree for each in self.versions}
            if proposal.fault or not proposal.candidate.files or proposal.candidate.tree in trees:
                return
            version = Judged(proposal, judge(proposal, checks, self._ladder.bench(proposal)))
            self._add(version)

    def finish(self) -> Judged:
        """If the best winner falls at a later check, the next best has its turn."""
        ranked = self._ranked()
        winners = [each for each in ranked if isinstance(each.verdict, Won)]
        if not winners:
            return self._as_result(ranked[0])
        outcomes = []
        for winner in winners:
            outcomes.append(self._confirm(winner))
            if not isinstance(outcomes[-1].verdict, Lost):
                return self._as_result(outcomes[-1])
        return self._as_result(outcomes[0])

    def _add(self, version: Judged) -> None:
        self.versions.append(version)
        best = self._ranked()[0]
        if best is version and isinstance(best.verdict, Won):
            won_version.save(best.proposal)
        if len(self.versions) == 2:  # A single version needs no telling apart.
            self._tell_of(1)
        if len(self.versions) > 1:
            self._tell_of(len(self.versions))

    def _tell_of(self, number: int) -> None:
        verdict = self.versions[number - 1].verdict
        metric = evidence_of(verdict).metric
        gain = f", {wording.percent(metric.gain)}" if metric and metric.gain is not None else ""
        self._ladder.note(f"version {number}: {verdict.reason}{gain}")

    def _confirm(self, winner: Judged) -> Judged:
        """The best of several may be the luckiest, so it is measured anew. An only one needs just the last checks."""
        proposal = winner.proposal
        self._go_back_to(proposal)
        if self._measured() > 1:
            return self._ladder.climb(proposal, self._mode.checks)
        bench = self._ladder.bench(proposal)
        bench.carry_over(evidence_of(winner.verdict))
        last_checks = self._mode.checks[len(self._mode.checks_of_a_round) :]
        return self._ladder.with_repairs(Judged(proposal, judge(proposal, last_checks, bench)), self._mode.checks)

    def _as_result(self, judged: Judged) -> Judged:
        proposal = judged.proposal
        self._go_back_to(proposal)
        if self._last_words:
            proposal = replace(proposal, account=proposal.account.with_lessons_of(self._last_words.account))
        return Judged(replace(proposal, rounds=self._measured()), judged.verdict)

    def _go_back_to(self, proposal: Proposal) -> None:
        if self._last_words:  # Else the author has not been asked again, and nothing can have changed.
            self._author.go_back_to(proposal)

    def _measured(self) -> int:
        return sum(map(_is_measured, self.versions))

    def _ranked(self) -> list[Judged]:
        """Best first. Of two equals, the earlier."""
        return sorted(self.versions, key=_merit, reverse=True)


def _is_measured(version: Judged) -> bool:
    return isinstance(version.verdict, Won | Lost) and version.verdict.evidence.metric is not None


def _merit(version: Judged) -> tuple[bool, bool, bool, float]:
    verdict = version.verdict
    return isinstance(verdict, Won), verdict.reason == Reason.UNDECIDED, _is_measured(version), _gain(version)


def _gain(version: Judged) -> float:
    """A suite's mean is mostly the noise of the benchmarks that did not change, so only the others count."""
    metric = evidence_of(version.verdict).metric
    if metric is None:
        return 0.0
    if metric.benchmarks:
        return sum(each.gain or 0.0 for each in metric.benchmarks if each.least_change > 0)
    return metric.gain or 0.0
