"""Running a project's commands as a worker would, but leaving no trace, and beside a worker that holds the project."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from autoresearchd.base import live, locks, paths
from autoresearchd.config.schema import Config, Project
from autoresearchd.experiment.baseline import baseline
from autoresearchd.experiment.mode import Mode
from autoresearchd.log import rows
from autoresearchd.log.fold.history import History
from autoresearchd.log.log import Log
from autoresearchd.log.progress import Progress
from autoresearchd.log.project_log import ProjectLog
from autoresearchd.log.situation import Situation
from autoresearchd.modes.choice import Modes
from autoresearchd.worker import recovery
from autoresearchd.workspace.removal import remove_tree
from autoresearchd.workspace.workspace import Workspace


@dataclass(frozen=True)
class Rehearsal:
    """A project under another name, with a log that starts empty and stays in memory."""

    workspace: Workspace
    log: ProjectLog
    progress: Progress

    @property
    def mode(self) -> Mode:
        return Modes(self.workspace, self.log, self.progress).of_project()

    def with_project(self, project: Project) -> "Rehearsal":
        """The same stand-in under other keys, with a log that is empty again."""
        workspace = self.workspace.of(recovery.stand_in(project))
        return Rehearsal(workspace, ProjectLog(_InMemory(), self.log.name), self.progress)

    def prove_baseline(self, commit: str) -> rows.Baseline:
        return baseline.ensure(commit, self.mode, self.workspace, self.log, self.progress)


@contextmanager
def rehearse(config: Config, file: Path, project: Project, on_phase: Callable[[str], None]) -> Iterator[Rehearsal]:
    stand_in = recovery.stand_in(project)
    name = stand_in.name
    log = _InMemory()
    with recovery.claim(name, stand_in, log, patience=None):
        try:
            yield Rehearsal(Workspace(config, file, stand_in), ProjectLog(log, name), Progress(name, _Phases(on_phase)))
        finally:
            remove_tree(paths.cache_dir(name))
            paths.surroundings_file(name).unlink(missing_ok=True)
            live.file(locks.of_project(name)).unlink(missing_ok=True)


class _InMemory(Log):
    def __init__(self) -> None:
        self._history = History()

    def history(self) -> History:
        return self._history

    def append(self, *new: rows.Known) -> None:
        for row in new:
            self._history.apply(row)


class _Phases:
    """A listener that passes on only what is being done now."""

    def __init__(self, on_phase: Callable[[str], None]) -> None:
        self._on_phase = on_phase

    def situation(self, situation: Situation) -> None:
        self._on_phase(situation.detail.removeprefix("baseline: "))

    def heading(self, text: str) -> None: ...

    def note(self, text: str) -> None: ...

    def verdict(self, row: rows.Experiment) -> None: ...
