"""Compares two runs of one command: which errors are fixed, which are new, and which tests are lost."""

from collections import Counter

from autoresearchd.base.text import one_line
from autoresearchd.measure.diagnostics import commands
from autoresearchd.measure.diagnostics.model import LocatedError, Run, Stage, Tally, Tool, tool_of
from autoresearchd.measure.diagnostics.sight import Sight

_COUNTING_RUNNERS = (Tool.PYTEST, Tool.UNITTEST, Tool.JEST, Tool.VITEST)
_PACKAGE_RUNNERS = (Tool.GO_TEST, Tool.CARGO_TEST)  # These also report on a package that has no tests.


class Change:
    """One command, run on the base and on the candidate."""

    def __init__(self, base: Run, candidate: Run) -> None:
        self._base = base
        self._candidate = candidate
        self._base_sight = Sight(base, candidate)
        new = self._base_sight  # Of the errors that only the candidate has.
        old = Sight(candidate, base)  # Of the errors that only the base has.

        cleared = self._cleared_by_other_evidence(old)
        self.fixed = _without_rewordings(old.absent, new.absent) + cleared
        self.hides_errors = len(cleared) < len(old.unseen)

        suspect = [located for located in new.unseen if self._may_be_caused_by_candidate(located)]
        self._broken = _without_rewordings(new.absent, old.absent) + suspect

    @property
    def fixes_build(self) -> bool:
        return any(located.error.stage == Stage.BUILD for located in self.fixed)

    def regression(self, build_was_fixed: bool) -> str | None:
        """Describes the first way in which the command got worse. The build may have been fixed for any command."""
        problem = (
            self._starts_failing()
            or self._new_error(build_was_fixed)
            or self._newly_skipped_test()
            or self._lost_tests()
            or self._unfinished_tool()
        )
        if problem is None:
            return None
        return f"`{one_line(self._base.command, 80)}` {problem}"

    def _starts_failing(self) -> str | None:
        if not self._base.ok or self._candidate.ok:
            return None
        if not self._candidate.errors:
            return "passed and now fails"
        return f"passed and now fails: {self._candidate.errors[0].text}"

    def _new_error(self, build_was_fixed: bool) -> str | None:
        failing_tools = {located.tool for located in self._base.notes.errors}
        for located in self._broken:
            # Checkers say little about code that they cannot import, and do not mark that as stopping early.
            is_from_checker = located.error.stage in (Stage.TYPES, Stage.LINT)
            was_uncovered = build_was_fixed and is_from_checker and located.tool in failing_tools
            if not was_uncovered:
                return f"has a new error: {located.error.text}"
        return None

    def _newly_skipped_test(self) -> str | None:
        before = self._base.notes
        ran_before = before.passing | {located.identity for located in before.errors}
        # Names need not be unique, so the base may have both run and skipped a test of one name.
        skipped = (ran_before & self._candidate.notes.skipping) - before.skipping
        if not skipped:
            return None
        _, name = min(skipped)
        return f"skips more tests, such as {one_line(name)}"

    def _lost_tests(self) -> str | None:
        for tool, before in self._base.notes.tallies.items():
            after = self._candidate.notes.tallies.get(tool, Tally())
            if after.skipped > before.skipped and not self._base_sight.has_gap(tool):
                return f"skips more tests: {tool} counts {after.skipped}, up from {before.skipped}"
            if loss := fewer_ran(tool, before, after):
                return loss
            if after.passed < before.passed:
                return f"passes fewer tests: {tool} counts {after.passed}, down from {before.passed}"
        return None

    def _unfinished_tool(self) -> str | None:
        for tool, is_loud in self._base.notes.tools.items():
            if is_loud and self._breaks_off(tool):
                return f"no longer runs {tool} to its end"
        return None

    def _breaks_off(self, tool: str) -> bool:
        seen = self._candidate.notes.tools
        if not self._candidate.ok:
            return not seen.get(tool)
        # Code under test can end its runner with any status, so a success counts only with the runner's summary.
        runner = tool_of(tool)
        if runner in _COUNTING_RUNNERS and _found_errors(self._base, tool):
            return not _counted_tests(self._candidate, runner)
        is_runner = runner in _COUNTING_RUNNERS or runner in _PACKAGE_RUNNERS
        return is_runner and runner not in seen

    def _cleared_by_other_evidence(self, old: Sight) -> list[LocatedError]:
        """Returns the old errors that the candidate could not have shown, but that must be fixed all the same."""
        gone = old.absent + old.unseen
        failures_gone = Counter(located.tool for located in gone if located.error.stage == Stage.TESTS)
        builds = all(error.stage != Stage.BUILD for error in self._candidate.errors)
        cleared = []
        for located in old.unseen:
            if located.tool == Tool.UNKNOWN:
                is_fixed = builds  # A build error may have come before whatever failed.
            else:
                is_fixed = self._passes_make_up_for(located, failures_gone[located.tool])
            if is_fixed:
                cleared.append(located)
        return cleared

    def _passes_make_up_for(self, located: LocatedError, failures_gone: int) -> bool:
        """Tells whether a runner that stopped early on the base now passes a test more for each failure that went."""
        if located.error.stage != Stage.TESTS:
            return False
        before = self._base.notes.tallies.get(located.tool)
        after = self._candidate.notes.tallies.get(located.tool)
        if before is None or after is None or after.shuffled:
            return False
        return self._base_sight.has_gap(located.tool) and after.passed - before.passed >= failures_gone

    def _may_be_caused_by_candidate(self, located: LocatedError) -> bool:
        """Tells whether a new error that the base's output leaves open may well be the candidate's doing."""
        if located.tool == Tool.UNKNOWN:
            return self.hides_errors
        is_loud = self._candidate.notes.tools[located.tool]
        if self._base.understood or is_loud:
            return False
        # Unless the tool comes last, it may have passed without a word before the base's unexplained failure.
        return not commands.ends_with(self._base.command, located.tool)


def fewer_ran(tool: str, before: Tally, after: Tally) -> str | None:
    """Describes the loss if fewer tests ran than before."""
    if after.ran < before.ran:
        return f"runs fewer tests: {tool} counts {after.ran}, down from {before.ran}"
    return None


def _found_errors(run: Run, tool: str) -> bool:
    return any(located.tool == tool for located in run.notes.errors)


def _counted_tests(run: Run, runner: str) -> bool:
    tallies = [tally for use, tally in run.notes.tallies.items() if tool_of(use) == runner]
    return any(tally.ran + tally.skipped for tally in tallies)


def _without_rewordings(errors: list[LocatedError], others: list[LocatedError]) -> list[LocatedError]:
    """Drops each error that `others` match with one of the same rule in the same place: it is neither fixed nor new.

    A failing test is never dropped, as its name tells it from any other.
    """
    unmatched = Counter(_kind_of(located) for located in others)
    left = []
    for located in errors:
        kind = _kind_of(located)
        if located.error.stage != Stage.TESTS and unmatched[kind]:
            unmatched[kind] -= 1
        else:
            left.append(located)
    return left


def _kind_of(located: LocatedError) -> tuple[str, str, int, str]:
    """Returns a key that is equal for errors which may be rewordings of each other."""
    return located.tool, located.place, located.depth, located.rule
