"""The paired loop: both sides run with one seed, again and again, until a stopping rule has enough or time is up.

Sides that run together are also run alone: before, to see that both spend their time alike, and after a win, to see
that it holds up. If either fails, or if the two copies clash, the comparison starts again in turn.

Runs alone are judged by how many threads want to run, which unlike wall time hardly depends on the load. Load stretches
work but not sleep, so a candidate that waits longer must also win with its time in the queue for a core taken out.
"""

from collections.abc import Callable, Sequence
from functools import partial

from msgspec.structs import replace

from autoresearchd.log import deciding, wording
from autoresearchd.log.records import Comparison, Sample, usages_of
from autoresearchd.log.words import Pairing, Side
from autoresearchd.measure.comparing import pairs, suite_alone
from autoresearchd.measure.comparing.budget import Budget
from autoresearchd.measure.comparing.pairs import CannotShare, Clash
from autoresearchd.measure.meters.meter import Meter
from autoresearchd.measure.meters.suite import SuiteMeter
from autoresearchd.measure.sides import CANDIDATE_FIRST, Sides
from autoresearchd.stats import alone
from autoresearchd.stats.comparison import Decision, Outcome, Pair, Part
from autoresearchd.stats.stopping import WINNING, StoppingRule

# Pairs that are run alone. More than the fewest are taken only while they raise a doubt.
_FEWEST_ALONE = 2
_FEWEST_ALONE_FOR_WINNER = 3
_MOST_ALONE = 7
_MOST_ALONE_FOR_GAIN = 20  # If there is time. On a busy machine, fewer could hardly deny a gain.

_TRIES_IF_FLAKY = 4  # Of a pair that fails together, before that counts as a clash.


class PairedLoop:
    """Fills a comparison with samples, one pair at a time, so that they outlast a run that fails."""

    def __init__(
        self, sides: Sides, meter: Meter, comparison: Comparison, *, step: str = "pair", is_flaky: bool = False
    ) -> None:
        self._sides = sides
        self._meter = meter
        self._comparison = comparison
        self._step = step
        self._tries_together = _TRIES_IF_FLAKY if is_flaky else 1
        self._budget = Budget(sides.workspace.project.metric)
        self._orders_alone = sides.orders()

    def run(self, stopping: StoppingRule, *, shows_gain: bool = False) -> Decision:
        """Take pairs until the comparison is decided. The sides should be warm. Raises RunFailed."""
        for side in CANDIDATE_FIRST:
            self._sides.prepare(side)
        measure = partial(self._measure, stopping, shows_gain=shows_gain)
        if self._comparison.pairing == Pairing.IN_TURN:
            return measure()
        try:
            self._require_alike(_FEWEST_ALONE)
            decision = measure()
            if decision.outcome not in WINNING:
                return decision
            self._require_win_alone(decision)
            self._require_no_loss_alone()
            return deciding.decide(self._comparison, stopping)
        except CannotShare as why:
            self._start_again_in_turn(why)
        return measure()

    def _measure(self, stopping: StoppingRule, *, shows_gain: bool) -> Decision:
        comparison = self._comparison
        orders = self._sides.orders()
        so_far = ""
        meter = self._meter
        while True:
            taken = len(comparison.samples) // 2 + 1
            self._sides.report(f"{self._step} {taken}{so_far}")
            with self._budget.one_pair():
                comparison.samples += self._pair(meter, next(orders))
            self._budget.note_skipped(_share_skipped(comparison.samples))

            is_last = self._budget.is_spent() or self._is_out_of_runs()
            comparison.rule = replace(comparison.rule, is_cut_short=is_last)
            decision = deciding.decide(comparison, stopping)
            if decision.outcome not in (Outcome.MORE, Outcome.AHEAD):
                return decision
            if is_last:
                return replace(decision, outcome=Outcome.UNDECIDED)
            if decision.outcome == Outcome.AHEAD:
                self._swap(after_pairs=taken)
            if isinstance(self._meter, SuiteMeter):
                in_doubt = [part.name for part in decision.parts if part.is_in_doubt]
                meter = self._meter.narrowed_to(in_doubt)
                so_far = f", {len(in_doubt)} of {len(decision.parts)} benchmarks in doubt"
            elif shows_gain and decision.gain is not None:
                so_far = f", so far {wording.percent(decision.gain)}"

    def _is_out_of_runs(self) -> bool:
        """Runs alone count towards `max_runs`, though no stopping rule sees them. A winner needs some more."""
        if self._comparison.pairing == Pairing.TOGETHER:
            return self._pairs_left() <= _FEWEST_ALONE_FOR_WINNER - _FEWEST_ALONE
        return bool(self._comparison.alone) and self._pairs_left() <= 0

    def _pairs_left(self) -> int:
        return self._comparison.rule.max_pairs - self._budget.pairs_taken

    def _pair(self, meter: Meter, order: Sequence[Side]) -> list[Sample]:
        if self._comparison.pairing != Pairing.TOGETHER:
            return pairs.in_turn(self._sides, meter, order)
        samples = pairs.together(self._sides, meter, order, self._comparison.alone, self._tries_together)
        if name := suite_alone.unseen(self._comparison, samples):
            raise CannotShare(f"{name} waits, or works in another process")
        return samples

    def _swap(self, after_pairs: int) -> None:
        self._comparison.rule = replace(self._comparison.rule, swapped_at=after_pairs)
        self._sides.swap()
        pairs.warm_up(self._sides, self._meter)

    def _require_alike(self, fewest: int, slack: float = alone.SMALL_WAIT) -> None:
        def difference() -> str | None:
            return alone.difference(usages_of(self._comparison.alone), slack)

        self._run_alone(fewest, is_settled=lambda: difference() is None)
        if how := difference():
            raise CannotShare(how)

    def _require_win_alone(self, decision: Decision) -> None:
        comparison = self._comparison
        direction = comparison.rule.direction
        has_guards = bool(comparison.alone[0].guards)  # They are read from these runs only.
        fewest = _MOST_ALONE if has_guards else _FEWEST_ALONE_FOR_WINNER
        if decision.outcome == Outcome.NO_WORSE:
            self._require_alike(fewest)
            return
        best = _best_benchmark(decision)
        gain = (best.decision if best else decision).gain or 0.0

        def pairs_alone() -> list[Pair]:
            return comparison.benchmark_alone(best.name) if best else comparison.pairs_alone()

        def is_supported() -> bool:
            return alone.supports(pairs_alone(), direction, gain)

        self._run_alone(fewest, is_settled=is_supported, most=_MOST_ALONE_FOR_GAIN)
        self._require_alike(fewest, slack=min(gain / 2, alone.SMALL_WAIT))
        if alone.contradicts(pairs_alone(), direction, gain):
            raise CannotShare(f"a gain of {wording.size(gain)} did not show when each side ran alone")

    def _require_no_loss_alone(self) -> None:
        """Of any benchmark of a suite."""
        self._run_alone(_FEWEST_ALONE_FOR_WINNER, is_settled=lambda: not suite_alone.suspects(self._comparison))
        if name := suite_alone.loser(self._comparison):
            raise CannotShare(f"{name} lost when each side ran alone")

    def _run_alone(self, fewest: int, is_settled: Callable[[], bool], most: int = _MOST_ALONE) -> None:
        for taken in range(len(self._comparison.alone) // 2, most):
            if taken >= fewest and is_settled():
                return
            if taken >= _FEWEST_ALONE_FOR_WINNER and self._pairs_left() <= 0:
                return
            if taken >= _MOST_ALONE and self._budget.is_spent():
                return
            self._sides.report(f"{self._step} {taken + 1}, each side alone")
            with self._budget.one_pair():
                self._comparison.alone += pairs.in_turn(self._sides, self._meter, next(self._orders_alone))

    def _start_again_in_turn(self, why: CannotShare) -> None:
        comparison = self._comparison
        comparison.pairing = Pairing.IN_TURN
        comparison.why_in_turn = str(why)
        comparison.rule = replace(comparison.rule, swapped_at=0)
        comparison.samples = []
        if isinstance(why, Clash):  # It may have left anything behind.
            self._sides.close()
            pairs.warm_up(self._sides, self._meter)


def _share_skipped(samples: list[Sample]) -> float:
    """The part of a suite that the last run left out. The first has it all."""
    if not samples[0].benchmarks:
        return 0.0
    return 1 - len(samples[-1].benchmarks) / len(samples[0].benchmarks)


def _best_benchmark(decision: Decision) -> Part | None:
    """The one of a suite by which a winner gains most."""
    winners = [part for part in decision.parts if part.decision.outcome == Outcome.BETTER]
    return max(winners, key=lambda part: part.decision.gain or 0.0, default=None)
