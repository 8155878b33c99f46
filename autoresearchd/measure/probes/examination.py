"""What a probe shows of a candidate, and whether that can be trusted."""

from functools import cached_property

from autoresearchd.git.candidate import Candidate
from autoresearchd.log import rows
from autoresearchd.log.words import Side
from autoresearchd.measure.probes import altered, changes, tracing
from autoresearchd.measure.probes.changes import Change
from autoresearchd.measure.probes.disguise import disguised
from autoresearchd.measure.probes.probe import Probe, Unusable
from autoresearchd.measure.probes.runs import Difference, Runs
from autoresearchd.measure.sides import Sides
from autoresearchd.workspace.toolchains.tracer import TracedLine

_SYNTAX_ERROR = ")( this line is a deliberate syntax error"
_NEVER_REACHES = "never reaches the changed code"


class Examination:
    """One probe on one candidate. Making it runs the probe twice on the base. All of it raises Unusable."""

    def __init__(self, sides: Sides, candidate: Candidate, probe: Probe) -> None:
        self._workspace = sides.workspace
        self._candidate = candidate
        self._probe = probe
        self._runs = Runs(sides, probe)

    def differences(self) -> list[Difference]:
        """Those that repeat, and do not come from reading the source."""
        found = self._runs.differences()
        if not found or self._probe.is_users:
            return list(found.values())
        from_text = self._lines_from_source(Side.BASE) | self._lines_from_source(Side.CANDIDATE)
        real = [difference for place, difference in found.items() if place not in from_text]
        if not real:
            raise Unusable("reads the source text, or prints its line numbers: a comment changes its output")
        return real

    def shown(self) -> rows.Probed:
        """What a probe that found no difference has shown."""
        traced = self._trace(self._probe)
        lines = [line for of_file in traced.values() for line in of_file]
        if self._probe.is_users or _is_reached(lines):
            return rows.Probed.of(self._runs.inputs, sum(line.has_run for line in lines), len(lines))
        side, changed = self._changed_code
        untraced = {change.path: _broken(change) for change in changed if change.path not in traced}
        if not untraced or any(line.is_in_function for line in lines):
            raise Unusable(_NEVER_REACHES)
        with altered.worktree(self._workspace, self._commit(side), untraced) as worktree:
            if not self._runs.moved_by(self._runs.run_in(worktree), Side.BASE):
                raise Unusable(f"{_NEVER_REACHES}: a syntax error there leaves its output as it is")
        return rows.Probed(inputs=self._runs.inputs)

    def misses(self, workload: Probe) -> bool:
        """Whether a workload is seen to run none of the changed code."""
        lines = [line for of_file in self._trace(workload).values() for line in of_file]
        return bool(lines) and not _is_reached(lines)

    def _trace(self, probe: Probe) -> dict[str, list[TracedLine]]:
        side, changed = self._changed_code
        return tracing.trace(self._workspace, probe, self._runs.seed, self._commit(side), changed)

    def _lines_from_source(self, side: Side) -> set[int]:
        files = {change.path: disguised(change) for change in self._changes_to(side) if change.new}
        with altered.worktree(self._workspace, self._commit(side), files) as worktree:
            output = self._runs.run_in(worktree)
        if output.failure:  # The comments have broken something, so nothing can be told.
            return set()
        return self._runs.moved_by(output, side)

    @cached_property
    def _changed_code(self) -> tuple[Side, list[Change]]:
        """The code of a change that only removes lines is on the base."""
        for side in (Side.CANDIDATE, Side.BASE):
            if with_code := [change for change in self._changes_to(side) if tracing.code_lines(change)]:
                return side, with_code
        return Side.CANDIDATE, self._changes

    def _changes_to(self, side: Side) -> list[Change]:
        if side == Side.BASE:
            return [change.reversed() for change in self._changes]
        return self._changes

    @cached_property
    def _changes(self) -> list[Change]:
        return changes.of(self._workspace.repository, self._candidate)

    def _commit(self, side: Side) -> str:
        return self._candidate.base if side == Side.BASE else self._candidate.commit


def _is_reached(lines: list[TracedLine]) -> bool:
    """To load a file is not enough, if a function in it has changed."""
    in_functions = [line for line in lines if line.is_in_function]
    return any(line.has_run for line in in_functions or lines)


def _broken(change: Change) -> list[str]:
    lines = []
    for stretch in change.stretches:
        lines += [_SYNTAX_ERROR] if stretch.is_changed else stretch.new
    return lines if change.new else []
