"""Checks that a project's ids have no gap, and that each experiment was started once and closed once."""

from collections import Counter

from autoresearchd.base import locks
from autoresearchd.log import rows
from autoresearchd.views.audit.result import Result


def check(result: Result, project: str, logged: list[rows.Known]) -> None:
    starts = Counter(row.id for row in logged if isinstance(row, rows.Start))
    ends = Counter(row.id for row in logged if isinstance(row, rows.Experiment))
    numbers = sorted(starts.keys() | ends.keys())
    previous = 0
    for number in numbers:
        if number != previous + 1:
            result.fail(project, previous + 1, f"is missing: the ids go from {previous} to {number}")
        previous = number

        is_open = starts[number] == 1 and ends[number] == 0
        if is_open and number == numbers[-1]:
            result.note(project, number, _why_open(project))
        elif starts[number] != 1 or ends[number] != 1:
            message = f"has {starts[number]} start rows and {ends[number]} experiment rows, not one of each"
            result.fail(project, number, message)


def _why_open(project: str) -> str:
    has_worker = locks.is_held(locks.of_project(project))
    if has_worker:
        return "is running"
    return "was cut short; the next start closes it"
