"""The meter for a suite of benchmarks. Each is a reading, and their geometric mean stands for them all."""

import copy
import math
import shlex
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Self

from autoresearchd.base import system
from autoresearchd.base.text import listing, printable, uncoloured
from autoresearchd.config.choices import Suite
from autoresearchd.config.schema import Metric, Project
from autoresearchd.log import wording
from autoresearchd.log.words import Series
from autoresearchd.measure.meters.command import CommandMeter, Run
from autoresearchd.measure.meters.meter import Readout
from autoresearchd.measure.runner import Additions, Runner
from autoresearchd.measure.scanner import MetricError, Reading
from autoresearchd.measure.suites.appending import receiver_of
from autoresearchd.measure.suites.table import TOOLS
from autoresearchd.measure.suites.tool import BenchmarkTool, Call, NoReport, Result
from autoresearchd.stats.suite import geometric_mean
from autoresearchd.workspace.workspace import Workspace
from autoresearchd.workspace.worktrees import Worktree

FLAGS_VARIABLE = "AUTORESEARCH_FLAGS"

_ADD_THE_FLAGS = (
    f"no flag can be added to this command from outside. Where it calls the tool, add `${FLAGS_VARIABLE}` "
    f"(in a Makefile, `$({FLAGS_VARIABLE})`), which is empty when you run it yourself"
)


class SuiteMeter(CommandMeter):
    def __init__(self, runner: Runner, project: Project, series: Series, unit: str) -> None:
        super().__init__(runner, project, series, unit)
        self._only: list[str] = []  # The benchmarks that have to run. Empty for all.
        self._repeats: dict[str, int] = {}

    @staticmethod
    def suits(metric: Metric) -> bool:
        return metric.is_suite

    @staticmethod
    def describe(metric: Metric, commands: list[str]) -> str:
        return (
            f"The metric is each benchmark that {wording.commands(commands)} runs. A change is kept if one of them "
            f"gains, the suite as a whole does not lose, and none loses more than {metric.max_regression:.0%}."
        )

    @property
    def unit(self) -> str:
        units = set(self.benchmarks.values())
        return units.pop() if len(units) == 1 else ""

    def narrowed_to(self, names: Collection[str]) -> Self:
        """A meter that has the tool skip all other benchmarks. If it cannot, they are read too."""
        narrowed = copy.copy(self)
        narrowed._only = [name for name in self.benchmarks if name in names]
        return narrowed

    def read_metric(self, run: Run) -> Readout:
        results = self._results(run)
        if not self.benchmarks:
            self.benchmarks = {name: result.unit for name, result in results.items()}
        wanted = self._only or list(self.benchmarks)
        if missing := [name for name in wanted if name not in results]:
            raise MetricError(f"{listing(missing)} gave no result; a benchmark may not be removed or skipped")

        values = {}
        memory = {}
        have_run = [name for name in self.benchmarks if name in results]
        for name in have_run:
            result = results[name]
            if result.repeats != self._repeats.setdefault(name, result.repeats):
                raise MetricError(f"{listing([name])} is reported more often on one side than on the other")
            values[name] = self.converted(name, Reading(result.value, result.unit), self.benchmarks[name])
            if result.memory is not None:
                memory[name] = result.memory
        return Readout(geometric_mean(values.values()), benchmarks=values, memory=memory)

    def _results(self, run: Run) -> dict[str, Result]:
        results: dict[str, Result] = {}
        problem = "it ran no benchmark"
        for command in self.commands:
            try:
                results |= self._results_of(command, run)
            except NoReport as error:  # Another of the commands may be the one that runs the tool.
                problem = str(error)
        guard_names = {guard.name for guard in self.guards}
        results = {printable(name): result for name, result in results.items() if name not in guard_names}
        if not results:
            raise MetricError(f"{self.metric.suite} cannot be read: {problem}")
        return results

    def _results_of(self, command: str, run: Run) -> dict[str, Result]:
        workspace = self.runner.workspace
        receiver = receiver_of(command, run.worktree.folder)
        with workspace.temporary_folder(run.worktree) as (reports, reports_as_seen):
            wanted = self._to_select()
            call = Call(
                words=receiver.words,
                folder=run.worktree.folder,
                environment=workspace.environment(run.worktree),
                cores=_cores_for(run),
                is_alone=run.escort.is_alone,
                reports=reports,
                reports_as_seen=reports_as_seen,
                wanted=wanted,
                unwanted=[name for name in self.benchmarks if wanted and name not in wanted],
            )
            tool = TOOLS[self.metric.suite](call)
            run.command(command, lambda line: tool.feed(uncoloured(line)), _additions(tool, receiver.separator))
            return self._read(tool)

    def _to_select(self) -> Sequence[str]:
        """Of several commands, one might be left with nothing to run, and fail. Any benchmark may print a guard."""
        if len(self.commands) > 1 or self.guards or len(self._only) == len(self.benchmarks):
            return []
        return self._only

    def _read(self, tool: BenchmarkTool) -> dict[str, Result]:
        try:
            results = tool.results()
        except NoReport:
            if tool.flags() and not tool.arguments():
                raise NoReport(_ADD_THE_FLAGS) from None
            raise
        except MetricError as error:
            raise MetricError(f"{self.metric.suite} cannot be read: {error}") from None
        if self.metric.suite != Suite.LINES:  # No time is 0. Some tools say so of a benchmark that failed.
            return {name: result for name, result in results.items() if 0 < result.value < math.inf}
        return results


@contextmanager
def short_run(workspace: Workspace, worktree: Worktree, suite: Suite, command: str) -> Iterator[Additions]:
    """Give what makes a command run every benchmark briefly, as when it is measured. The report is not read."""
    receiver = receiver_of(command, worktree.folder)
    with workspace.temporary_folder(worktree) as (reports, reports_as_seen):
        call = Call(
            words=receiver.words,
            folder=worktree.folder,
            environment=workspace.environment(worktree),
            cores=system.usable_cores(),
            is_alone=True,
            reports=reports,
            reports_as_seen=reports_as_seen,
            wanted=[],
            unwanted=[],
        )
        yield _additions(TOOLS[suite](call), receiver.separator)


def _additions(tool: BenchmarkTool, separator: list[str]) -> Additions:
    if arguments := tool.arguments():
        return Additions(tool.variables(), separator + arguments)
    return Additions(tool.variables() | {FLAGS_VARIABLE: shlex.join(tool.flags())})


def _cores_for(run: Run) -> int:
    if run.escort.core is not None:
        return 1
    return system.usable_cores()
