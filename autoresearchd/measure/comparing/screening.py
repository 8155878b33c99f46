"""The first look at a slow metric: one run of the candidate, against what is already known of the base."""

from dataclasses import dataclass, field

from msgspec.structs import replace

from autoresearchd.log import rows
from autoresearchd.log.fold.segment import Segment
from autoresearchd.log.records import Comparison
from autoresearchd.log.words import Series, Side
from autoresearchd.measure.comparing import pairs
from autoresearchd.measure.meters.meter import Meter
from autoresearchd.measure.runner import SEED_VARIABLE, new_seed
from autoresearchd.measure.sides import Sides
from autoresearchd.stats.comparison import Decision
from autoresearchd.stats.screen import needs_base_run, screen
from autoresearchd.workspace.workspace import Workspace


@dataclass
class _Known:
    """What the log holds of one tree."""

    readings: list[float] = field(default_factory=list)
    last_seed: int = 0
    runs_since: int = 0  # Of other trees.


def first_look(sides: Sides, meter: Meter, comparison: Comparison, segment: Segment, base_tree: str) -> Decision:
    """Screen a candidate on a single run, where runs are dear.

    The outcome is MORE if the candidate deserves pairs. The runs are added to `comparison.screening`.
    """
    base = _known_of(base_tree, segment)
    is_base_due = needs_base_run(base.readings, base.runs_since)
    if is_base_due:
        seed = new_seed()
    else:
        seed = base.last_seed

    def run_once(side: Side) -> float:
        sides.prepare(side)
        sides.report(f"one run of the {side}")
        sample = pairs.awake(lambda: sides.sample(side, meter, seed))
        comparison.screening.append(sample)
        return sample.value

    reading = run_once(Side.CANDIDATE)
    if is_base_due:
        base.readings.append(run_once(Side.BASE))

    # The few pairs of a slow metric may not have shown yet that its noise is the seed's.
    is_shared = comparison.noise.shared or _reads_seed(sides.workspace, comparison.base)
    noise = replace(comparison.noise, shared=is_shared)
    decision = screen(reading, base.readings, noise, comparison.rule)
    return replace(decision, runs=len(comparison.screening))


def _known_of(tree: str, segment: Segment) -> _Known:
    known = _Known()
    for row in segment.readings.get(Series.METRIC, []):
        if readings := _readings_of(tree, row):
            known.readings += readings
            known.last_seed = row.seed
            known.runs_since = 0
        else:
            known.runs_since += 1
    return known


def _readings_of(tree: str, row: rows.Readings) -> list[float]:
    if row.tree == tree:
        return row.base
    # Today's base was once a candidate. Its single run was picked for being good, so only its pairs count.
    if row.candidate_tree == tree and row.base:
        return row.candidate
    return []


def _reads_seed(workspace: Workspace, commit: str) -> bool:
    if any(SEED_VARIABLE in command for command in workspace.project.measured):
        return True
    return workspace.repository.git.maybe("grep", "-q", "-I", "-F", "-e", SEED_VARIABLE, commit) is not None
