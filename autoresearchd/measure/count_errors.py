"""Running commands that may fail, and counting their errors."""

import re
from collections import Counter

from autoresearchd.base.text import bullets, count, head, printable, quoted, tail
from autoresearchd.config import digests
from autoresearchd.log import rows
from autoresearchd.measure import diagnostics
from autoresearchd.measure.runner import new_seed, seeded
from autoresearchd.workspace.failure import CommandFailed, last_lines
from autoresearchd.workspace.workspace import Workspace
from autoresearchd.workspace.worktrees import Worktree

_MOST_LISTED = 15
_VARYING = re.compile(r"\S*/\S*|0x[0-9a-f]+|[\d.]+")  # Paths, addresses, and numbers such as times.


class ErrorCount:
    """The errors of one run of every command. Each is run whether or not those before it pass."""

    def __init__(self, workspace: Workspace, worktree: Worktree) -> None:
        self.runs: list[diagnostics.Run] = []
        self.timed_out: list[str] = []
        self._outputs: dict[str, str] = {}
        for command in workspace.project.commands:
            self._run(workspace, worktree, command)
        self.errors = diagnostics.in_order(self.runs)

    def has_same_errors(self, other: "ErrorCount") -> bool:
        return self._keys() == other._keys()

    def digest(self) -> str:
        """Sum up the errors and their causes, for another run to be compared with. It is empty if there are none.

        A test, or an unknown tool, is the same error whyever it fails. So the words of the tools' output count too.
        """
        if not self.errors:
            return ""
        said = [error.text for error in self.errors] + [self._outputs[run.command] for run in self.runs if run.errors]
        words = set(_VARYING.sub(" ", "\n".join(said)).split())
        return digests.digest(printable(str(sorted(self._keys().items()))), sorted(map(printable, words)))

    def tally(self) -> str:
        """Sum the errors up, as in `3 errors (1 types, 2 lint)`."""
        total = count(len(self.errors), "error")
        stages = [f"{number} {stage}" for stage, number in diagnostics.counts(self.runs).items() if number]
        if not stages:
            return total
        return f"{total} ({', '.join(stages)})"

    def describe(self) -> str:
        """The tally, the first errors, and the output of the command that has the very first."""
        if not self.errors:
            return self.tally()
        listed = bullets([f"{error.stage}: {error.text}" for error in self.errors[:_MOST_LISTED]])
        command = next(run.command for run in self.runs if self.errors[0] in run.errors)
        output = quoted(tail(self._outputs[command], 1000))
        return printable(f"{self.tally()}\n{head(listed, 1600)}\n\n`{head(command, 120)}` ends:\n\n{output}")

    def _keys(self) -> Counter[tuple[str, str]]:
        keys: Counter[tuple[str, str]] = Counter()
        for run in self.runs:
            keys.update((run.command, error.key) for error in run.errors)
        return keys

    def _run(self, workspace: Workspace, worktree: Worktree, command: str) -> None:
        output = diagnostics.Transcript()
        try:
            result = workspace.check(worktree, command, env=seeded(new_seed()), on_line=output.feed)
        except CommandFailed as failure:
            result = failure.result
        self._outputs[command] = last_lines(result.output)
        lines = output.lines
        if result.timed_out:
            self.timed_out.append(command)
            self._outputs[command] += "\n[ended at the time limit]"
            lines = []  # Half a report would look like fewer errors.
        self.runs.append(diagnostics.read(command, lines, ok=result.ok, folder=str(worktree.folder)))


def measurement(base: ErrorCount, candidate: ErrorCount, runs: int) -> rows.Measurement:
    """Turn two counts of errors into a row's measurement.

    A count has no noise, so it has no interval. Where a repair has uncovered errors, it has no gain either.
    """
    before = len(base.errors)
    after = len(candidate.errors)
    gain = None
    if after < before:
        gain = 1 - after / before
    return rows.Measurement(name="errors", before=before, after=after, runs=runs, gain=gain)
