"""How often the verdict is wrong, and what it costs: a seeded simulation of the product's own decision code.

Prints Markdown tables, and exits 1 if a target is missed.
"""

import argparse
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from simulation import suite_tables, tables, timed_tables
from simulation.trials import Report


@dataclass(frozen=True)
class Table:
    rows: Callable[[Report], tables.Rows]
    title: str


TABLES = {
    "timed_hard_cases": Table(timed_tables.hard_cases, "The timed test: changes that do nothing"),
    "timed_by_gain": Table(timed_tables.by_gain, "The timed test: by true gain, where a pair varies by 1.8%"),
    "suites": Table(suite_tables.by_change, "A suite of 40"),
    "against_baselines": Table(tables.against_baselines, "Against the usual rules, after 20 earlier pairs"),
    "hard_cases": Table(tables.hard_cases, "Changes that do nothing: how many are kept"),
    "other_limits": Table(
        tables.other_limits,
        "Other values of max_runs: false merges on a first experiment, and the detectable gain after 20 pairs",
    ),
    "by_gain": Table(tables.by_gain, "By true gain, with normal noise, after 20 pairs"),
    "quiet_metrics": Table(tables.quiet_metrics, "A gain of 0.3% on a first experiment"),
    "simpler": Table(tables.simpler, "keep_simpler, with its margin of 1%, after 20 pairs"),
    "slow_nights": Table(
        tables.slow_nights,
        "Slow metrics: nights of 50 experiments, of which 70% lose 3σ, 15% do nothing and 15% gain 3σ",
    ),
}


def main(arguments: Sequence[str] | None = None) -> int:
    options = parse_options(arguments)
    report = Report(options.trials, options.seed)
    for name in options.only or TABLES:
        print_table(TABLES[name], report)
    for miss in report.misses:
        print(f"Missed: {miss}", file=sys.stderr)
    return 1 if report.misses else 0


def parse_options(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--trials", type=int, default=10_000, help="for each cell; with few, chance alone misses targets"
    )
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--only", choices=TABLES, action="append", help="print this table alone; may be repeated")
    options = parser.parse_args(arguments)
    if options.trials < 1:
        parser.error("--trials must be at least 1")
    return options


def print_table(table: Table, report: Report) -> None:
    rows = table.rows(report)
    header = next(rows)
    print(f"### {table.title}\n")
    print_row(header)
    print("|---" * len(header) + "|")
    for row in rows:
        print_row(row)
    print()


def print_row(cells: list[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    sys.exit(main())
