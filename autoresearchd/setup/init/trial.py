"""Trying a new project's commands in a fresh worktree, before it is added."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial

from autoresearchd.base import labels
from autoresearchd.base.errors import Blocked
from autoresearchd.base.text import headline, uncoloured
from autoresearchd.config.schema import Project
from autoresearchd.experiment.baseline import baseline, sight
from autoresearchd.log import rows, wording
from autoresearchd.log.fold.segment import Segment
from autoresearchd.log.words import Side
from autoresearchd.measure.first_readings import SLOW_SECONDS, describe_suite
from autoresearchd.measure.isolation import IsolationProof
from autoresearchd.measure.meters import table as meters
from autoresearchd.measure.meters.command import CommandMeter
from autoresearchd.measure.runner import Runner, new_seed
from autoresearchd.stats.comparison import all_alike
from autoresearchd.worker.rehearsal import Rehearsal
from autoresearchd.workspace.scope.path_rules import PathRules
from autoresearchd.workspace.scope.survey import Survey, survey
from autoresearchd.workspace.workspace import Workspace
from autoresearchd.workspace.worktrees import Worktree

_MOST_NAMES = 50
_LONGEST_CALIBRATED_SECONDS = 15  # Of a run. With a longer one, the user would wait many minutes for the noise.
_NAME_ON_METRIC_LINE = re.compile(r"\s([\w.]+)\s*=")
_BARE_READING = re.compile(r"([\w.]+)\s*[=:]\s*[-+]?[\d.]+\S*")  # Such as `val_bpb: 0.9979`.


@dataclass(frozen=True, kw_only=True)
class Trial:
    result: str
    pinned: list[str]
    checks_seconds: float
    checkout_seconds: float = 0  # With `copy`, `link` and `setup`.
    run_seconds: float = 0
    failures: int = 0
    is_slow: bool = False
    is_constant: bool = False
    segment: Segment = field(default_factory=Segment)  # What is known of the suite and the noise.


def conduct(rehearsal: Rehearsal) -> Trial:
    """Try a new config as a worker would. Raises Blocked, with the next step, if a worker would."""
    workspace = rehearsal.workspace
    workspace.surroundings.are_linked = False  # A new config has to name all that it needs.
    project = workspace.project
    commit = workspace.tip()
    files = survey(workspace.repository, project, commit)
    if not files.editable and not project.is_claude_config:
        raise Blocked("The agent could change no tracked file. Correct the scope, or commit the code.")
    if project.measured:
        return _measure(rehearsal, commit, files)

    began = time.monotonic()
    errors = headline(rehearsal.prove_baseline(commit).detail)
    result = errors or f"it is ready for `mode: {project.mode}`"
    return Trial(result=result, pinned=_pinned(workspace, files), checks_seconds=time.monotonic() - began)


def printed_metrics(rehearsal: Rehearsal) -> list[str]:
    """The names on the `METRIC` lines of one run, or else those of its `name: number` lines."""
    workspace = rehearsal.workspace
    workspace.surroundings.are_linked = False
    command = workspace.project.measured[0]
    runner = Runner(workspace)
    names = _Names()
    rehearsal.progress.measuring("running the script, to see what it prints")
    with _fresh_worktree(workspace, workspace.tip()) as worktree:
        runner.repeating(Side.BASE, lambda: runner.run(worktree, command, new_seed(), names.feed))
    return list(names.marked or names.bare)


class _Names:
    """Collects what looks like the name of a metric, in the order of the output."""

    def __init__(self) -> None:
        self.marked: dict[str, None] = {}
        self.bare: dict[str, None] = {}

    def feed(self, line: str) -> None:
        line = uncoloured(line).strip()
        bare = _BARE_READING.fullmatch(line)
        if line.startswith("METRIC ") and len(self.marked) < _MOST_NAMES:
            self.marked |= dict.fromkeys(_NAME_ON_METRIC_LINE.findall(line))
        elif bare and len(self.bare) < _MOST_NAMES:
            self.bare[bare[1]] = None


def _measure(rehearsal: Rehearsal, commit: str, files: Survey) -> Trial:
    workspace = rehearsal.workspace
    project = workspace.project
    runner = Runner(workspace)

    def read(meter: CommandMeter, worktree: Worktree) -> float:
        return runner.repeating(Side.BASE, lambda: meter.read(worktree, new_seed())).metric

    began = time.monotonic()
    rehearsal.progress.measuring(_making_a_worktree(project))
    with _fresh_worktree(workspace, commit) as worktree:
        set_up = time.monotonic()
        rehearsal.progress.measuring(f"running {wording.commands(project.unmeasured)}")
        runner.check(Side.BASE, worktree, project.unmeasured)
        checked = time.monotonic()
        rehearsal.progress.measuring(f"building and measuring {wording.commands(project.measured)}")
        meter, first = meters.create_by_trying(runner, project, partial(read, worktree=worktree))
        values = [first]
        is_slow = project.metric.slow is True or meter.last_seconds >= SLOW_SECONDS
        if not is_slow:  # The first run may have been mostly the compiler's.
            values.append(read(meter, worktree))
        workspace.dependencies.keep(worktree)

    result = f"{project.label} is {wording.number(values[-1], meter.unit)}"
    if meter.benchmarks:
        result = f"the metric is {describe_suite(meter.suite, meter.benchmarks)}"
        rehearsal.log.append(_baseline_of_suite(project, commit, meter))
    is_constant = all_alike(values) and project.metric.is_one_number
    if project.verify_isolation:
        proof = IsolationProof(workspace, rehearsal.progress, commit, files.editable)
        proof.of_metric(values[0] if is_constant else None, meter.suite)
    if not (is_slow or is_constant) and meter.last_seconds <= _LONGEST_CALIBRATED_SECONDS:
        with baseline.must_pass(workspace, commit):
            sight.calibrate(commit, workspace, rehearsal.log, rehearsal.progress)
    return Trial(
        result=result,
        pinned=_pinned(workspace, files),
        checkout_seconds=set_up - began,
        checks_seconds=checked - set_up,
        run_seconds=meter.last_seconds,
        failures=runner.failures[Side.BASE],
        is_slow=is_slow,
        is_constant=is_constant and not is_slow,
        segment=rehearsal.log.past.segment,
    )


def _making_a_worktree(project: Project) -> str:
    if project.setup:
        return f"making a fresh worktree, with {wording.commands(project.setup)}"
    return "making a fresh worktree"


def _baseline_of_suite(project: Project, commit: str, meter: CommandMeter) -> rows.Baseline:
    """A row for the rehearsal's own log, from which the look at the noise learns what is measured."""
    return rows.Baseline(
        project=project.name,
        path=project.path,
        commit=commit,
        roots=[],
        segment=1,
        commands="",
        frozen="",
        suite=meter.suite,
        benchmarks=meter.benchmarks,
    )


@contextmanager
def _fresh_worktree(workspace: Workspace, commit: str) -> Iterator[Worktree]:
    """A command that fails in it is explained as a worker would explain it."""
    with baseline.must_pass(workspace, commit), workspace.worktree(labels.ONE_COMMIT, commit) as worktree:
        yield worktree


def _pinned(workspace: Workspace, files: Survey) -> list[str]:
    """The files that are frozen because a command uses them."""
    rules = PathRules(workspace.project, files.pinned)
    return [path for path in files.pinned if rules.is_frozen(path) and (workspace.repository.folder / path).is_file()]
