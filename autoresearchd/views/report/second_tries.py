"""Which experiments no longer count as failed, since their change was tried again."""

from collections import defaultdict

from msgspec import Struct

from autoresearchd.log import rows
from autoresearchd.log.words import Reason, Status


class Superseded(Struct):
    """An experiment whose verdict a later one has replaced."""

    id: int
    by: int
    has_won: bool


def superseded(experiments: list[rows.Experiment]) -> list[Superseded]:
    found = []
    for tries in _by_first_try(experiments):
        for row in tries:
            if later := _successor(row, tries):
                found.append(Superseded(row.id, later.id, later.status.is_win))
    return sorted(found, key=lambda each: each.id)


def _by_first_try(experiments: list[rows.Experiment]) -> list[list[rows.Experiment]]:
    """Group each experiment that was tried again with all its later tries, and with theirs."""
    first_of: dict[int | None, int] = {}
    tries: dict[int, list[rows.Experiment]] = defaultdict(list)
    for row in experiments:
        first_of[row.id] = first_of.get(row.revisits, row.id)
        tries[first_of[row.id]].append(row)
    return [group for group in tries.values() if len(group) > 1]


def _successor(row: rows.Experiment, tries: list[rows.Experiment]) -> rows.Experiment | None:
    """Find the later try that has won, or else the retry that followed an undecided one."""
    if row.status not in (Status.DISCARD, Status.ERROR):
        return None
    later = [each for each in tries if each.id > row.id]
    for each in later:
        if each.status.is_win:
            return each
    for each in later:
        if row.reason == Reason.UNDECIDED and each.retry and each.status != Status.ERROR:
            return each
    return None
