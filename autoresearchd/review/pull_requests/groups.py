"""Which winners go on one branch."""

from collections import defaultdict

from autoresearchd.base.errors import UsageError
from autoresearchd.log import rows, wording

Group = list[rows.Experiment]


def split(winners: list[rows.Experiment], joins: list[set[int]]) -> list[Group]:
    """Sort winners into groups. Winners that share a file stay together, and so do those that the user has joined."""
    ids = [row.id for row in winners]
    if unknown := set().union(*joins).difference(ids):
        raise UsageError(f"--join names #{min(unknown)}, which is not among {wording.ids(ids)}.")
    by_file: dict[str, set[int]] = defaultdict(set)
    for row in winners:
        for path in row.files:
            by_file[path].add(row.id)

    groups = []
    for together in _unite([*by_file.values(), *joins]):
        groups.append([row for row in winners if row.id in together])
    return groups


def _unite(sets: list[set[int]]) -> list[set[int]]:
    """Merge the sets that share a member, and order the results by their lowest."""
    united: list[set[int]] = []
    for new in sets:
        overlapping = [each for each in united if each & new]
        united = [each for each in united if not each & new]
        united.append(new.union(*overlapping))
    return sorted(united, key=min)
