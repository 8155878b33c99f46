"""Choosing how to pair a project's runs, by comparing two checkouts of one commit. Whatever differs is noise."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median

from autoresearchd.config.choices import PairingChoice
from autoresearchd.log import rows
from autoresearchd.log.fold.segment import Segment
from autoresearchd.log.records import Sample
from autoresearchd.log.words import Pairing, Side
from autoresearchd.measure import terms
from autoresearchd.measure.comparing import pairs
from autoresearchd.measure.meters import table as meters
from autoresearchd.measure.sides import Sides
from autoresearchd.stats import alone

# Of each way. It stops before the most once it has taken so many seconds.
_FEWEST_PAIRS = 3
_MOST_PAIRS = 8
_ENOUGH_SECONDS = 6

_QUIET = 0.05  # A spread that will do, whatever the other way's is.
_UNMOVED = 0.1  # Sharing a core doubles a timing, so a reading that moves by less than this is none.
_UNDISTURBED = 0.8  # Of its time, a run on a quiet machine spends more than this out of the queue for a core.
_TRIES_TOGETHER = 2


@dataclass(frozen=True)
class _Trial:
    """Some pairs that were taken in one way."""

    samples: list[Sample]
    spread: float
    pair_seconds: float

    @property
    def level(self) -> float:
        return median(sample.value for sample in self.samples)


def calibrate(sides: Sides, segment: Segment, commit: str) -> rows.Calibration:
    """Compare a commit with itself, to choose the pairing. Both `sides` are of `commit`. Raises RunFailed."""
    project = sides.workspace.project.with_suite(segment.suite)
    meter = meters.create(sides.runner, project, unit=segment.unit)
    if not segment.is_slow:
        pairs.warm_up(sides, meter)
    in_turn = _try(sides, Pairing.IN_TURN, lambda order: pairs.in_turn(sides, meter, order))
    row = rows.Calibration(
        project=project.name,
        segment=segment.baseline.segment if segment.baseline else 0,
        commit=commit,
        pairing=Pairing.IN_TURN,
        spread=in_turn.spread,
        spread_in_turn=in_turn.spread,
        pair_seconds=in_turn.pair_seconds,
    )
    if project.metric.pairing == PairingChoice.IN_TURN or not terms.is_timed(project, segment):
        return row

    is_forced = project.metric.pairing == PairingChoice.TOGETHER
    obstacle = alone.obstacle([sample.usage for sample in in_turn.samples if sample.usage])
    if obstacle and not is_forced and not _has_run_together(commit, segment):
        row.detail = obstacle
        return row
    try:
        together = _try(
            sides, Pairing.TOGETHER, lambda order: pairs.together(sides, meter, order, in_turn.samples, _TRIES_TOGETHER)
        )
    except pairs.Clash as clash:
        row.detail = str(clash)
        return row

    row.is_timing = project.metric.is_time or not _is_unmoved(in_turn, together)
    if is_forced or _is_better_together(in_turn, together, is_timing=row.is_timing):
        row.pairing = Pairing.TOGETHER
        row.spread = together.spread
        row.pair_seconds = together.pair_seconds
    else:
        row.detail = "it is no steadier together"
    return row


def _has_run_together(commit: str, segment: Segment) -> bool:
    """Whether the last look chose that for this commit. A heavy load can make helper threads seem parallel work."""
    last = segment.calibration
    if last is None or last.asked != PairingChoice.AUTO:
        return False
    return last.commit == commit and last.pairing == Pairing.TOGETHER


def _try(sides: Sides, pairing: Pairing, take_pair: Callable[[Sequence[Side]], list[Sample]]) -> _Trial:
    samples: list[Sample] = []
    orders = sides.orders()
    began = time.monotonic()
    for number in range(1, _MOST_PAIRS + 1):
        sides.report(f"noise {pairing.in_words}, pair {number}")
        samples += take_pair(next(orders))
        seconds = time.monotonic() - began
        if number >= _FEWEST_PAIRS and seconds > _ENOUGH_SECONDS:
            break
    spread = terms.spread_of(samples, sides.workspace.project.direction)
    return _Trial(samples, spread, pair_seconds=seconds / number)


def _is_unmoved(in_turn: _Trial, together: _Trial) -> bool:
    """Whether the metric cares nothing for the clock. On a busy machine, a timing could seem so too."""
    usages = [sample.usage for sample in in_turn.samples if sample.usage]
    was_quiet = median(usage.undisturbed / usage.wall for usage in usages) > _UNDISTURBED
    return was_quiet and math.isclose(in_turn.level, together.level, rel_tol=_UNMOVED)


def _is_better_together(in_turn: _Trial, together: _Trial, *, is_timing: bool) -> bool:
    """A timing is taken together even if the machine is quiet now, as it will not stay so."""
    if is_timing:
        return together.spread < max(in_turn.spread, _QUIET)
    return together.spread < in_turn.spread / 2
