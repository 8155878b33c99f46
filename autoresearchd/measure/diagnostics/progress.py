"""Comparing a candidate's errors with its base's."""

from collections import Counter
from collections.abc import Sequence

from autoresearchd.base.text import one_line
from autoresearchd.measure.diagnostics import commands
from autoresearchd.measure.diagnostics.model import STAGES, UNKNOWN, Error, Finding, Run, Stage, Tally
from autoresearchd.measure.diagnostics.sight import Sight

_COUNTING_RUNNERS = ("pytest", "unittest", "jest", "vitest")
_RUNNERS = (*_COUNTING_RUNNERS, "go test", "cargo test")  # These two also report on a package that has no tests.


def in_order(runs: Sequence[Run]) -> list[Error]:
    return sorted((error for run in runs for error in run.errors), key=lambda error: STAGES.index(error.stage))


def counts(runs: Sequence[Run]) -> dict[str, int]:
    return {stage: sum(error.stage == stage for run in runs for error in run.errors) for stage in STAGES}


def regression(base: Sequence[Run], candidate: Sequence[Run]) -> str | None:
    return _regression([_Change(*pair) for pair in zip(base, candidate, strict=True)])


def fewer_tests(base: Run, candidate: Run) -> str | None:
    """A skipped test has not run."""
    for tool, before in base.notes.tallies.items():
        if loss := _fewer_ran(tool, before, candidate.notes.tallies.get(tool, Tally())):
            return loss
    return None


def _fewer_ran(tool: str, before: Tally, after: Tally) -> str | None:
    return f"runs fewer tests: {tool} counts {after.ran}, down from {before.ran}" if after.ran < before.ran else None


def is_progress(base: Sequence[Run], candidate: Sequence[Run]) -> bool:
    """Some error is shown to be gone, and none has merely dropped out of sight."""
    changes = [_Change(*pair) for pair in zip(base, candidate, strict=True)]
    if _regression(changes) or any(change.hidden for change in changes):
        return False
    return any(change.fixed for change in changes)


def _regression(changes: list["_Change"]) -> str | None:
    # Checkers say little about code that they cannot import, and do not mark that as stopping early.
    rebuilt = any(finding.error.stage == Stage.BUILD for change in changes for finding in change.fixed)
    return next(filter(None, (change.regression(rebuilt) for change in changes)), None)


class _Change:
    """One command, before and after."""

    def __init__(self, base: Run, candidate: Run) -> None:
        self._base, self._candidate = base, candidate
        self._before, after = Sight(base, candidate), Sight(candidate, base)
        gone = Counter(each.tool for each in (*after.absent, *after.unseen) if each.error.stage == Stage.TESTS)
        cleared = [each for each in after.unseen if self._got_past(each, gone[each.tool])]
        self.hidden = len(after.unseen) - len(cleared)
        self.fixed = _without_rewordings(after.absent, self._before.absent) + cleared
        self._broken = _without_rewordings(self._before.absent, after.absent)
        self._broken += [each for each in self._before.unseen if self._is_doubtful(each)]

    def regression(self, rebuilt: bool) -> str | None:
        command = f"`{one_line(self._base.command, 80)}`"
        if self._base.ok and not self._candidate.ok:
            return f"{command} passed and now fails" + "".join(f": {each.text}" for each in self._candidate.errors[:1])
        failing = {each.tool for each in self._base.notes.findings}
        for each in self._broken:
            if not (rebuilt and each.error.stage in (Stage.TYPES, Stage.LINT) and each.tool in failing):
                return f"{command} has a new error: {each.error.text}"
        ran = self._base.notes.passing | {(each.tool, each.error.key) for each in self._base.notes.findings}
        if skipped := (ran & self._candidate.notes.skipping) - self._base.notes.skipping:  # Names need not be unique.
            return f"{command} skips more tests, such as {one_line(min(skipped)[1])}"
        for tool, before in self._base.notes.tallies.items():
            if loss := self._lost_tests(tool, before):
                return f"{command} {loss}"
        for tool, is_loud in self._base.notes.tools.items():
            if is_loud and self._breaks_off(tool):
                return f"{command} no longer runs {tool} to its end"
        return None

    def _breaks_off(self, tool: str) -> bool:
        """Code under test can end its runner with any status, so a success counts only with the runner's summary."""
        notes, runner = self._candidate.notes, tool.partition(" #")[0]
        if not self._candidate.ok:
            return not notes.tools.get(tool)
        if runner in _COUNTING_RUNNERS and any(each.tool == tool for each in self._base.notes.findings):
            return not any(each.ran + each.skipped for name, each in notes.tallies.items() if name.startswith(runner))
        return runner in _RUNNERS and runner not in notes.tools

    def _lost_tests(self, tool: str, before: Tally) -> str | None:
        after = self._candidate.notes.tallies.get(tool, Tally())
        if after.skipped > before.skipped and not self._before.has_gap(tool):
            return f"skips more tests: {tool} counts {after.skipped}, up from {before.skipped}"
        if loss := _fewer_ran(tool, before, after):
            return loss
        if after.passed < before.passed:
            return f"passes fewer tests: {tool} counts {after.passed}, down from {before.passed}"
        return None

    def _got_past(self, finding: Finding, gone: int) -> bool:
        """Of an old error that the candidate's output leaves open: does other evidence show that it is fixed?"""
        if finding.tool == UNKNOWN:  # A build error may have come before whatever failed.
            return all(error.stage != Stage.BUILD for error in self._candidate.errors)
        before, after = (run.notes.tallies.get(finding.tool) for run in (self._base, self._candidate))
        if finding.error.stage != Stage.TESTS or not before or not after or after.shuffled:
            return False
        return self._before.has_gap(finding.tool) and after.passed - before.passed >= gone

    def _is_doubtful(self, finding: Finding) -> bool:
        """Of a new error that the base's output leaves open: may it well be the candidate's doing?"""
        if finding.tool == UNKNOWN:
            return bool(self.hidden)
        if self._base.understood or self._candidate.notes.tools[finding.tool]:
            return False
        return not commands.ends_with(self._base.command, finding.tool)  # It may have passed without a word.


def _without_rewordings(findings: list[Finding], others: list[Finding]) -> list[Finding]:
    """An error that gives way to one of the same rule in the same place is neither fixed nor new. Tests have names."""
    spare = Counter(map(_kind, others))
    left = []
    for each in findings:
        if each.error.stage != Stage.TESTS and spare[_kind(each)]:
            spare[_kind(each)] -= 1
        else:
            left.append(each)
    return left


def _kind(finding: Finding) -> tuple[str, str, int, str]:
    return finding.tool, finding.place, finding.depth, finding.rule
