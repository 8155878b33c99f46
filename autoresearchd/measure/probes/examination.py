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

Traced = dict[str, list[TracedLine]]  # By file.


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
        side, traced = self._trace(self._probe)
        lines = _all_lines(traced)
        if self._probe.is_users or _is_reached(lines):
            return rows.Probed.of(self._runs.inputs, sum(line.has_run for line in lines), len(lines))
        untraced = {change.path: _broken(change) for change in self._code_on(side) if change.path not in traced}
        if not untraced or _has_function(traced):
            raise Unusable(_NEVER_REACHES)
        with altered.worktree(self._workspace, self._commit(side), untraced) as worktree:
            if not self._runs.moved_by(self._runs.run_in(worktree), Side.BASE):
                raise Unusable(f"{_NEVER_REACHES}: a syntax error there leaves its output as it is")
        return rows.Probed(inputs=self._runs.inputs)

    def misses(self, workload: Probe) -> bool:
        """Whether a workload is seen to run none of the changed code."""
        _, traced = self._trace(workload)
        return bool(traced) and not _is_reached(_all_lines(traced))

    def _trace(self, probe: Probe) -> tuple[Side, Traced]:
        """The added lines are traced. If the change to functions is only a removal, its lines are on the base."""

        def trace_on(side: Side) -> Traced:
            return tracing.trace(self._workspace, probe, self._runs.seed, self._commit(side), self._code_on(side))

        if not self._code_on(Side.CANDIDATE):
            return Side.BASE, trace_on(Side.BASE)
        added = trace_on(Side.CANDIDATE)
        if added and not _has_function(added):
            removed = trace_on(Side.BASE)
            if _has_function(removed):
                return Side.BASE, removed
        return Side.CANDIDATE, added

    def _lines_from_source(self, side: Side) -> set[int]:
        files = {change.path: disguised(change) for change in self._changes_to(side) if change.new}
        with altered.worktree(self._workspace, self._commit(side), files) as worktree:
            output = self._runs.run_in(worktree)
        if output.failure:  # The comments have broken something, so nothing can be told.
            return set()
        return self._runs.moved_by(output, side)

    def _code_on(self, side: Side) -> list[Change]:
        """The changes that leave more than comments and brackets on a side."""
        return [change for change in self._changes_to(side) if tracing.code_lines(change)]

    def _changes_to(self, side: Side) -> list[Change]:
        if side == Side.BASE:
            return [change.reversed() for change in self._changes]
        return self._changes

    @cached_property
    def _changes(self) -> list[Change]:
        return changes.of(self._workspace.repository, self._candidate)

    def _commit(self, side: Side) -> str:
        return self._candidate.base if side == Side.BASE else self._candidate.commit


def _all_lines(traced: Traced) -> list[TracedLine]:
    return [line for of_file in traced.values() for line in of_file]


def _has_function(traced: Traced) -> bool:
    return any(line.is_in_function for line in _all_lines(traced))


def _is_reached(lines: list[TracedLine]) -> bool:
    """To load a file is not enough, if a function in it has changed."""
    in_functions = [line for line in lines if line.is_in_function]
    return any(line.has_run for line in in_functions or lines)


def _broken(change: Change) -> list[str]:
    lines = []
    for stretch in change.stretches:
        lines += [_SYNTAX_ERROR] if stretch.is_changed else stretch.new
    return lines if change.new else []
