"""Whether a run that lacks an error would have shown it.

One question serves both ways: a new error that the base could not show is uncovered, and an old one that the
candidate cannot show is hidden.
"""

from collections import Counter, defaultdict

from autoresearchd.measure.diagnostics import commands
from autoresearchd.measure.diagnostics.model import UNKNOWN, Finding, Gap, Run, Stage


class Sight:
    """What `run` makes of the errors of `other`."""

    def __init__(self, run: Run, other: Run) -> None:
        self._run, self._other = run, other
        self._gaps: dict[tuple[str, str], list[Gap]] = defaultdict(list)
        for gap in sorted(run.notes.gaps - other.notes.gaps, key=lambda gap: (gap.depth, gap.at)):
            if len(self._gaps[gap.tool, gap.place]) < 2:  # The second covers the place that the first leaves out.
                self._gaps[gap.tool, gap.place].append(gap)
        self._stopped = {tool for tool, _ in self._gaps}
        self._reached: dict[str, bool] = {}
        self.absent: list[Finding] = []  # It looked, and they are not there.
        self.unseen: list[Finding] = []  # It could not have shown them.
        self._sort()

    def has_gap(self, tool: str) -> bool:
        return tool not in self._run.notes.tools or tool in self._stopped

    def _sort(self) -> None:
        shown = Counter((each.tool, each.error.key) for each in self._run.notes.findings)
        missing, last_shared = [], {}
        for index, each in enumerate(self._other.notes.findings):
            if shown[each.tool, each.error.key]:
                shown[each.tool, each.error.key] -= 1
                last_shared[each.tool, each.place, each.depth] = index
            else:
                missing.append((index, each))
        for index, each in missing:
            got_past = index < last_shared.get((each.tool, each.place, each.depth), -1)
            (self.absent if got_past or self._would_show(each) else self.unseen).append(each)

    def _would_show(self, finding: Finding) -> bool:
        notes, tool = self._run.notes, finding.tool
        if self._run.ok or (tool, finding.error.key) in notes.passing:
            return True
        stage = finding.error.stage
        if finding.place in notes.built and (stage == Stage.BUILD or (stage == Stage.LINT and tool in notes.tools)):
            return True
        if tool not in notes.tools:
            if tool not in self._reached:
                self._reached[tool] = self._passed_silently(tool)
            return self._reached[tool]
        if any(finding.depth > gap.depth for gap in self._gaps.get((tool, finding.place), []) if gap.place):
            return False
        anywhere = self._gaps.get((tool, ""), [])
        return not any(finding.depth > gap.depth and (not gap.at or gap.at != finding.place) for gap in anywhere)

    def _passed_silently(self, tool: str) -> bool:
        if tool == UNKNOWN or self._other.notes.tools[tool]:
            return False
        orders = [self._run.order, self._other.order]
        return any(commands.precedes(tool, seen, orders) for seen in self._run.notes.tools)
