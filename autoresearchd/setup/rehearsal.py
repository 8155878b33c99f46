"""Running a project's commands as a worker would, but leaving no trace, and beside a worker that holds the project."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from autoresearchd.base import live, locks, paths
from autoresearchd.config.schema import Config, Project
from autoresearchd.log import rows
from autoresearchd.log.fold.history import History
from autoresearchd.log.log import Log
from autoresearchd.log.progress import Progress
from autoresearchd.log.situation import Situation
from autoresearchd.loop.job import Job
from autoresearchd.worker import recovery
from autoresearchd.workspace.worktrees import remove_tree


@contextmanager
def rehearse(config: Config, file: Path, project: Project, on_phase: Callable[[str], None]) -> Iterator[Job]:
    stand_in, log = recovery.stand_in(project), _Unwritten()
    with recovery.claim(stand_in.name, stand_in, log, patience=None):
        try:
            yield Job(config, file, stand_in, log, Progress(stand_in.name, _Phases(on_phase)))
        finally:
            remove_tree(paths.cache_dir(stand_in.name))
            live.file(locks.of_project(stand_in.name)).unlink(missing_ok=True)


class _Unwritten(Log):
    """A log that starts empty and stays in memory."""

    def __init__(self) -> None:
        self._history = History()

    def history(self) -> History:
        return self._history

    def append(self, *new: rows.Known) -> None:
        for row in new:
            self._history.apply(row)


class _Phases:
    def __init__(self, on_phase: Callable[[str], None]) -> None:
        self._on_phase = on_phase

    def situation(self, situation: Situation) -> None:
        self._on_phase(situation.detail.removeprefix("baseline: "))

    def heading(self, text: str) -> None: ...

    def note(self, text: str) -> None: ...

    def verdict(self, row: rows.Experiment) -> None: ...
