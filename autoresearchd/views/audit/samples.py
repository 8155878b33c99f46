"""Checks each winner against its saved samples, by deciding again from them.

A held winner is measured again when the branch moves. If that neither shows its gain nor rules it out, the earlier win
counts, and the series has two comparisons:

- the earlier one, marked `judged_on`, which must show the win;
- the new one, marked `inconclusive`, which must not show a loss, and from which the row's figures come.
"""

from autoresearchd.log import records, rows
from autoresearchd.log.deciding import decide
from autoresearchd.log.records import Comparison
from autoresearchd.log.words import Basis, Reason, Series
from autoresearchd.stats.comparison import Decision, Outcome, Pair, alike
from autoresearchd.views.audit.result import Result

_NOISY_SERIES = (Series.METRIC, Series.HOLDOUT, Series.WORKLOAD)
_OUTCOMES_THAT_JUSTIFY = {
    Reason.IMPROVED: (Outcome.BETTER,),
    Reason.SIMPLER: (Outcome.BETTER, Outcome.NO_WORSE),
}
_VOTE_FOR_CANDIDATE = (0, 1)
_VOTE_FOR_BASE = (1, 0)
_FEWEST_PAIRS_OF_COUNTS = 2


def check(result: Result, closed: list[rows.Experiment]) -> None:
    for row in closed:
        if row.status.is_win:
            _check_winner(result, row)


def _check_winner(result: Result, row: rows.Experiment) -> None:
    saved = records.comparisons(row.project, row.id)
    if not saved and row.basis == Basis.UNVERIFIED:
        result.note(row.project, row.id, "rests on your review alone, as nothing was measured")
    elif not saved:
        result.fail(row.project, row.id, f"is {row.status}, but has no samples")
    for comparison in saved:
        same_series = [other for other in saved if other.series == comparison.series]
        if problem := _problem(row, comparison, same_series):
            result.fail(row.project, row.id, problem)


def _problem(row: rows.Experiment, comparison: Comparison, same_series: list[Comparison]) -> str | None:
    """Say how a comparison contradicts a winner's row, if it does."""
    if comparison.base != row.base:
        return f"its {comparison.series} samples are of another base"
    has_earlier_win = any(other.judged_on for other in same_series)
    if comparison.inconclusive and not has_earlier_win:
        return _contradiction(row, comparison, "show no win")
    if comparison.series in _NOISY_SERIES:
        return _statistical_problem(row, comparison, same_series)
    if not _shows_win_without_noise(row, comparison):
        return _contradiction(row, comparison, "show no win")
    return None


def _statistical_problem(row: rows.Experiment, comparison: Comparison, same_series: list[Comparison]) -> str | None:
    decision = decide(comparison)
    if not _allows_win(decision.outcome, row, comparison):
        return _contradiction(row, comparison, f"say {decision.outcome}")
    if _is_source_of_figures(comparison, same_series) and not _has_figures_of(row, decision):
        return "its before, after or runs do not follow from its samples"
    return None


def _allows_win(outcome: Outcome, row: rows.Experiment, comparison: Comparison) -> bool:
    if comparison.inconclusive:
        return outcome != Outcome.WORSE
    return outcome in _OUTCOMES_THAT_JUSTIFY.get(row.reason, ())


def _is_source_of_figures(comparison: Comparison, same_series: list[Comparison]) -> bool:
    """Whether the row's before, after and runs were taken from this comparison."""
    if comparison.series != Series.METRIC:
        return False
    is_superseded = bool(comparison.judged_on) and any(other.inconclusive for other in same_series)
    return not is_superseded


def _has_figures_of(row: rows.Experiment, decision: Decision) -> bool:
    metric = row.metric
    if metric is None or metric.runs != decision.runs:
        return False
    return alike(decision.before, metric.before) and alike(decision.after, metric.after)


def _shows_win_without_noise(row: rows.Experiment, comparison: Comparison) -> bool:
    """Decide on votes, on counts, and on the repairs for which nothing was measured."""
    pairs = comparison.pairs()
    if comparison.series == Series.NEAR_MISS:
        return not all(after < before for before, after in pairs)
    if comparison.series == Series.JUDGE and row.friction and len(pairs) == 1:  # A veto that was not used.
        return pairs[0] != _VOTE_FOR_BASE
    if comparison.series == Series.JUDGE:
        return pairs == [_VOTE_FOR_CANDIDATE] * rows.VOTES
    if comparison.series == Series.REVIEW:
        return row.basis == Basis.UNVERIFIED
    if comparison.series == Series.REPRODUCTION and not pairs:
        return row.repairs is not None
    return _shows_fewer_errors(comparison)


def _shows_fewer_errors(comparison: Comparison) -> bool:
    """Whether the candidate always had fewer errors, in all or in one stage. Stages are saved as guards."""
    totals = comparison.pairs()
    if len(totals) < _FEWEST_PAIRS_OF_COUNTS:
        return False
    by_stage = [comparison.pairs(stage) for stage in comparison.samples[0].guards]
    return _always_falls(totals) or any(_always_falls(counts) for counts in by_stage)


def _always_falls(counts: list[Pair]) -> bool:
    return all(after < before for before, after in counts)


def _contradiction(row: rows.Experiment, comparison: Comparison, what_samples_do: str) -> str:
    return f"is {row.status} ({row.reason}), but its {comparison.series} samples {what_samples_do}"
