"""The section of a prompt that shows a suite's benchmarks."""

from autoresearchd.base.text import bullets, one_line, quoted
from autoresearchd.experiment.prompt.layout import Section
from autoresearchd.log import benchmark_table, rows
from autoresearchd.log.fold.past import Past

_MOST_BENCHMARKS = 40


def section(past: Past, baseline: rows.Baseline) -> Section:
    """The table of the last change that was measured, or else the names. It is empty if the metric is no suite."""
    for row in reversed(past.recent):
        table = benchmark_table.lines(row.metric, _MOST_BENCHMARKS)
        if table and row.segment == baseline.segment:
            lead = f"## The benchmarks\n\nAs measured for #{row.id} ({row.status}, {row.reason})."
            return Section(lead, quoted("\n".join(table)), weight=3)
    return Section("## The benchmarks", bullets([one_line(name) for name in baseline.benchmarks]), weight=3)
