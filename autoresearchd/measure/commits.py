"""Comparing two commits outside any experiment. Functions that run anything raise RunFailed."""

from contextlib import ExitStack

from msgspec.structs import replace

from autoresearchd.base import labels
from autoresearchd.git import compose
from autoresearchd.log import rows
from autoresearchd.log.fold.segment import Segment
from autoresearchd.log.records import Comparison
from autoresearchd.log.words import Series, Side
from autoresearchd.measure import terms
from autoresearchd.measure.comparing import pairs
from autoresearchd.measure.comparing.paired import PairedLoop
from autoresearchd.measure.meters import table as meters
from autoresearchd.measure.runner import Runner
from autoresearchd.measure.sides import Sides
from autoresearchd.stats.comparison import Outcome
from autoresearchd.stats.sequential import CONSTANT_PAIRS
from autoresearchd.stats.stopping import FixedNumber, StoppingRule, either_way
from autoresearchd.workspace.scope.path_rules import PathRules
from autoresearchd.workspace.scope.survey import survey
from autoresearchd.workspace.workspace import Workspace

_PAIRS = 6
_SLOW_PAIRS = 2


class CommitComparison:
    """Measures two sides as a candidate's verdict would, with the noise that a segment has learned."""

    def __init__(self, sides: Sides, segment: Segment) -> None:
        self._sides = sides
        self._project = sides.workspace.project.with_suite(segment.suite)
        self._meter = meters.create(sides.runner, self._project, unit=segment.unit)
        self._comparison = Comparison(series=Series.METRIC, base="", tree="")
        terms.set_terms(self._comparison, self._project, segment)
        self._is_flaky = bool(segment.failures)
        self._is_slow = segment.is_slow

    @property
    def why_in_turn(self) -> str:
        """Why the sides could not run together as planned, if that was so."""
        return self._comparison.why_in_turn

    def prepare(self, *which: Side) -> None:
        """Check each side out, run its checks, which may also build it, and warm it up."""
        for side in which:
            self._sides.prepare(side)
            if self._project.measured and not self._is_slow:
                pairs.warm_up(self._sides, self._meter, [side])

    def estimate(self) -> rows.Measurement:
        """The gain, from a fixed number of pairs."""
        rule = terms.counted_rule(self._project)
        wanted = min(self._pairs_for_estimate(), rule.max_pairs)
        if self._is_slow:
            self._sides.note(f"this takes {2 * wanted} runs of a slow metric")
        if self._project.metric.is_suite:  # Its test knows no other way to stop.
            rule = replace(rule, max_runs=2 * wanted)
        self._comparison.rule = rule
        _, measurement = self._measure(FixedNumber(wanted))
        return measurement

    def decide(self) -> tuple[Outcome, rows.Measurement]:
        """Whether the candidate is BETTER, WORSE or NOT_BETTER, which is neither. It is UNDECIDED if time runs out."""
        return self._measure(either_way)

    def _measure(self, stopping: StoppingRule) -> tuple[Outcome, rows.Measurement]:
        loop = PairedLoop(self._sides, self._meter, self._comparison, is_flaky=self._is_flaky)
        decision = loop.run(stopping, shows_gain=True)
        meter = self._meter
        return decision.outcome, terms.measurement(
            self._project, self._comparison, decision, meter.unit, meter.benchmarks
        )

    def _pairs_for_estimate(self) -> int:
        if self._comparison.noise.constant:
            return CONSTANT_PAIRS
        if self._is_slow:
            return _SLOW_PAIRS
        return _PAIRS


def require_passing(workspace: Workspace, commit: str) -> None:
    """Run every benchmark on a commit, which counts as the candidate."""
    project = workspace.project
    runner = Runner(workspace)
    with ExitStack() as exits:
        worktree = runner.repeating(
            Side.CANDIDATE, lambda: exits.enter_context(workspace.worktree(labels.MUST_PASS, commit))
        )
        runner.check(Side.CANDIDATE, worktree, project.benchmarks or project.measured)


def with_evaluation_of(workspace: Workspace, commit: str, newer: str) -> str:
    """A commit with a newer one's tests and benchmarks, so that a change in those does not pass for one in the code."""
    pinned = survey(workspace.repository, workspace.project, newer).pinned
    rules = PathRules(workspace.project, pinned)
    return compose.overlay(workspace.repository, commit, newer, rules.is_yardstick)
