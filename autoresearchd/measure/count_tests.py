"""Whether a candidate runs fewer tests than its base."""

from autoresearchd.measure import diagnostics
from autoresearchd.measure.runner import new_seed
from autoresearchd.measure.sides import BASE_FIRST, Sides

_RECOUNTS = 3  # A test may be skipped by chance.


def lasting_loss(sides: Sides, command: str, *, is_slow: bool) -> str | None:
    """Say how a command runs fewer tests on the candidate, if it also does so when both sides run it again."""
    recounts = 1 if is_slow else _RECOUNTS
    for _ in range(recounts):
        if not _loss(sides, command):
            return None
        sides.report("counting the tests again")
        seed = new_seed()
        for side in BASE_FIRST:
            sides.runner.check(side, sides.worktree(side), [command], seed)
    return _loss(sides, command)


def _loss(sides: Sides, command: str) -> str | None:
    runs = []
    for side in BASE_FIRST:
        worktree = sides.worktree(side)
        output = sides.runner.last_pass(worktree, command)
        if output is None or not output.is_whole:
            return None
        runs.append(diagnostics.read(command, output.lines, ok=True, folder=str(worktree.folder)))
    return diagnostics.fewer_tests(*runs)
