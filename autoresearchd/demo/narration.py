"""One experiment in plain words. All of it comes from the log and the samples, and nothing from the script."""

from rich.text import Text

from autoresearchd.base.text import count, one_line
from autoresearchd.demo.noise import SingleRuns
from autoresearchd.log import records, rows, wording
from autoresearchd.log.words import Reason, Series, Status
from autoresearchd.stats.comparison import CONFIDENCE
from autoresearchd.views import style

_INDENT = "   "
_SMALL_GAIN = 0.2
_MOST_DETAIL_LINES = 3  # Of a probe: its count, and the old and the new output for one input.

_REFUSALS = {
    Reason.BEHAVIOUR_CHANGED: "it does not behave as the old code did.",
    Reason.CHECKS_FAILED: "it fails the tests.",
    Reason.FROZEN_PATH: "it changes what it is judged by, so it is not even run.",
    Reason.NOT_BETTER: "a gain worth having is ruled out.",
    Reason.WORSE: "it is slower.",
}


def tell(row: rows.Experiment) -> list[Text]:
    heading = style.text((f"#{row.id} {one_line(wording.title(row))}", "bold"))
    body = [*_noise(row), *_measurement(row), *_findings(row), _verdict(row)]
    return [Text(), heading, *(Text(_INDENT) + line for line in body)]


def _noise(row: rows.Experiment) -> list[Text]:
    """Show what single runs make of a small change. A large one needs no statistics."""
    if row.metric is None or row.gain is None or abs(row.gain) >= _SMALL_GAIN:
        return []
    comparisons = [each for each in records.comparisons(row.project, row.id) if each.series == Series.METRIC]
    if not comparisons or not comparisons[-1].samples:
        return []
    runs = SingleRuns(comparisons[-1], row.metric.unit)
    if row.reason in (Reason.NOT_BETTER, Reason.WORSE):
        return [runs.one_run_of_each(is_gain=False)]
    return [*runs.spread(), runs.one_run_of_each(is_gain=row.gain > 0), *runs.pairing()]


def _measurement(row: rows.Experiment) -> list[Text]:
    """Only a change that has passed the tests is measured."""
    metric = row.metric
    if metric is None or metric.gain is None:
        return []
    line = style.text("Tests pass. Time saved: ", (wording.percent(metric.gain), "bold"))
    if metric.interval:
        low, high = metric.interval
        line.append(f" ({CONFIDENCE:.0%} interval {wording.percent(low)} to {wording.percent(high)})")
    line.append(f", {count(metric.runs, 'run')}.")
    return [line]


def _findings(row: rows.Experiment) -> list[Text]:
    """Give what a probe has shown, and the daemon's own words on what was wrong."""
    lines = []
    if behaviour := wording.behaviour(row):
        lines.append(style.text(f"Probe: {behaviour}."))
    if row.detail:
        first, *further = row.detail.splitlines()[:_MOST_DETAIL_LINES]
        lines.append(style.text(f"The daemon says: {first}"))
        lines += [style.text((f"  {line}", "yellow")) for line in further]
    return lines


def _verdict(row: rows.Experiment) -> Text:
    if row.status == Status.KEEP:
        return style.text(("Merged.", "bold green"))
    if row.status == Status.HELD:
        return style.text(("Held:", "bold cyan"), " it has won, but is not merged.")
    if row.status == Status.ERROR:
        return style.text(("No verdict:", "bold yellow"), f" {row.reason}.")
    if row.reason == Reason.UNDECIDED:
        return style.text(("Undecided:", "bold yellow"), " doubt means no merge. A quieter machine needs fewer runs.")
    return style.text(("Refused:", "bold red"), " ", _REFUSALS.get(row.reason, f"{row.reason}."))
