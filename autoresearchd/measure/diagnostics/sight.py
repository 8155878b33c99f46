"""Tells whether a run that lacks an error would have shown it.

The one question serves both ways. A new error that the base could not show was uncovered by the candidate, not caused
by it. An old error that the candidate cannot show was hidden, not fixed.
"""

from collections import Counter, defaultdict

from autoresearchd.measure.diagnostics import commands
from autoresearchd.measure.diagnostics.model import Gap, LocatedError, Run, Stage, Tool

# Of a tool's gaps in one place, only the shallowest matter. The second covers the place that the first leaves out.
_GAPS_KEPT = 2
_EVERYWHERE = ""  # The place of a gap that has none.


class Sight:
    """Sorts the errors of `other` that `run` lacks into those that are truly absent and those that it could not see."""

    def __init__(self, run: Run, other: Run) -> None:
        self._run = run
        self._other = other
        self._gaps = _shallowest_gaps(run.notes.gaps - other.notes.gaps)
        self._tools_with_gaps = {tool for tool, _ in self._gaps}
        self._silent_passes = {tool for tool in other.notes.tools if self._passed_silently(tool)}
        self.absent: list[LocatedError] = []  # The run looked, and they are not there.
        self.unseen: list[LocatedError] = []  # The run could not have shown them.
        self._sort_missing_errors()

    def has_gap(self, tool: str) -> bool:
        """Tells whether the tool left anything unchecked in this run that it may have checked in the other."""
        return tool not in self._run.notes.tools or tool in self._tools_with_gaps

    def _sort_missing_errors(self) -> None:
        unmatched = Counter(located.identity for located in self._run.notes.errors)
        missing = {}
        last_shared = {}
        for position, located in enumerate(self._other.notes.errors):
            if unmatched[located.identity]:
                unmatched[located.identity] -= 1
                last_shared[_pass_of(located)] = position
            else:
                missing[position] = located
        for position, located in missing.items():
            # A tool lists errors in order, so a run that shows a later one of the same pass has got past this one.
            got_past = position < last_shared.get(_pass_of(located), -1)
            if got_past or self._would_show(located):
                self.absent.append(located)
            else:
                self.unseen.append(located)

    def _would_show(self, located: LocatedError) -> bool:
        if self._run.ok or self._test_passed(located) or self._place_compiled(located):
            return True
        if located.tool not in self._run.notes.tools:
            return located.tool in self._silent_passes
        return not (self._stopped_short_in_place(located) or self._stopped_short_elsewhere(located))

    def _test_passed(self, located: LocatedError) -> bool:
        return located.identity in self._run.notes.passing

    def _place_compiled(self, located: LocatedError) -> bool:
        """A place that compiled has no build errors. If its linter ran, that has shown all its lints too."""
        notes = self._run.notes
        if located.place not in notes.built:
            return False
        if located.error.stage == Stage.LINT:
            return located.tool in notes.tools
        return located.error.stage == Stage.BUILD

    def _stopped_short_in_place(self, located: LocatedError) -> bool:
        """The tool gave up on the error's own place before it got as deep as the error."""
        if not located.place:
            return False
        gaps = self._gaps.get((located.tool, located.place), [])
        return any(gap.depth < located.depth for gap in gaps)

    def _stopped_short_elsewhere(self, located: LocatedError) -> bool:
        """The tool gave up altogether before it got as deep as the error, and not while it was in the error's place."""
        for gap in self._gaps.get((located.tool, _EVERYWHERE), []):
            stopped_here = bool(gap.at) and gap.at == located.place
            if gap.depth < located.depth and not stopped_here:
                return True
        return False

    def _passed_silently(self, tool: str) -> bool:
        """A tool that prints nothing on success has passed if a tool that runs after it was seen."""
        is_loud = self._other.notes.tools[tool]
        if tool == Tool.UNKNOWN or is_loud:
            return False
        orders = [self._run.order, self._other.order]
        return any(commands.precedes(tool, seen, orders) for seen in self._run.notes.tools)


def _shallowest_gaps(gaps: set[Gap]) -> dict[tuple[str, str], list[Gap]]:
    """Groups gaps by tool and place, and keeps so few of each that checking an error takes constant time."""
    grouped: dict[tuple[str, str], list[Gap]] = defaultdict(list)
    for gap in sorted(gaps, key=lambda gap: (gap.depth, gap.at)):
        kept = grouped[gap.tool, gap.place]
        if len(kept) < _GAPS_KEPT:
            kept.append(gap)
    return grouped


def _pass_of(located: LocatedError) -> tuple[str, str, int]:
    """Returns a key that is equal for the errors which one tool finds in one pass over one place."""
    return located.tool, located.place, located.depth
