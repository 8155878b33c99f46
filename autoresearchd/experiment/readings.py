"""The `readings` rows of a verdict, from which later experiments learn the noise and how flaky the base is."""

from autoresearchd.experiment.model import Proposal
from autoresearchd.log import rows
from autoresearchd.log.records import Comparison, Sample
from autoresearchd.log.words import Series, Side
from autoresearchd.measure.runner import Runner
from autoresearchd.stats.comparison import COUNTED_RUNS


def readings_of(proposal: Proposal, comparisons: list[Comparison], runner: Runner) -> list[rows.Readings]:
    """A row for each single run, and one for the first pairs that each comparison ran in turn."""
    found = []
    for comparison in filter(_is_newly_measured, comparisons):
        found += [_row(proposal, comparison.series, [sample]) for sample in comparison.screening]
        samples = comparison.samples_alone()
        whole = [sample for sample in samples if sample.benchmarks.keys() == samples[0].benchmarks.keys()]
        if whole:
            found.append(_row(proposal, comparison.series, whole[:COUNTED_RUNS]))

    if runner.tries[Side.BASE]:
        if not found:
            found.append(_row(proposal, Series.METRIC, []))
        found[0].tries = runner.tries[Side.BASE]
        found[0].failures = runner.failures[Side.BASE]
    return found


def _is_newly_measured(comparison: Comparison) -> bool:
    return comparison.series in (Series.METRIC, Series.HOLDOUT) and not comparison.judged_on


def _row(proposal: Proposal, series: Series, samples: list[Sample]) -> rows.Readings:
    plan = proposal.plan
    return rows.Readings(
        project=plan.project.name,
        segment=plan.baseline.segment,
        series=series,
        tree=plan.base_tree,
        candidate_tree=proposal.candidate.tree,
        base=[sample.value for sample in samples if sample.side == Side.BASE],
        candidate=[sample.value for sample in samples if sample.side == Side.CANDIDATE],
        seed=samples[-1].seed if samples else 0,
    )
