"""The proof that a project's commands read the worktree: break its code, and see that they notice."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from autoresearchd.base import labels
from autoresearchd.base.errors import Blocked
from autoresearchd.base.text import count
from autoresearchd.config.choices import Suite
from autoresearchd.log.progress import Progress
from autoresearchd.log.words import Side
from autoresearchd.measure import checkout_paths
from autoresearchd.measure.meters import table as meters
from autoresearchd.measure.runner import RunFailed, Runner, new_seed
from autoresearchd.stats.comparison import alike
from autoresearchd.workspace.failure import CommandFailed
from autoresearchd.workspace.scope.wrappers import Wrappers
from autoresearchd.workspace.toolchains import table as toolchains
from autoresearchd.workspace.workspace import Workspace
from autoresearchd.workspace.worktrees import Worktree

_SYNTAX_ERROR = b")( this line is a deliberate syntax error\n"
_ADVICE = (
    "It probably runs your own checkout, through an editable install or a shared build folder. Install or build "
    "inside the worktree (`setup: [uv sync]`, or `PYTHONPATH=src` before the command). If it does not depend on that "
    "code, set `verify_isolation: false`."
)


class IsolationProof:
    """Its methods raise Blocked if the proof fails."""

    def __init__(self, workspace: Workspace, progress: Progress, commit: str, editable: list[str]) -> None:
        self._workspace = workspace
        self._progress = progress
        self._commit = commit
        self._sources = [path for path in editable if toolchains.is_source(path)]

    def of_metric(self, constant: float | None, suite: Suite) -> None:
        """Prove that the metric reads the worktree's code.

        `constant` is the reading of a metric that never varies. Such a metric may notice by changing.
        """

        def notices(worktree: Worktree) -> bool:
            runner = Runner(self._workspace, candidate_tries=2)  # One failure could be a flaky test's.
            meter = meters.create(runner, self._workspace.project.with_suite(suite))
            seed = new_seed()
            try:
                readout = runner.repeating(Side.CANDIDATE, lambda: meter.read(worktree, seed))
            except RunFailed:
                return True
            return constant is not None and not alike(readout.metric, constant)

        def notices_either_way(worktree: Worktree) -> bool:
            if notices(worktree):
                return True
            if constant is None:
                return False
            for file in self._files(worktree):  # A count of files, or a rounded size, is not moved by one more line.
                file.unlink()
            return notices(worktree)

        self._require_checkout_unnamed()
        self.require(notices_either_way, "The metric", "it still gave a reading")

    def require(self, notices: Callable[[Worktree], bool], subject: str, symptom: str) -> None:
        """Raise Blocked unless broken code is noticed.

        `notices` is given a worktree with a syntax error in every source file that an agent may edit.
        """
        if not self._sources:
            return
        workspace = self._workspace
        self._progress.measuring("baseline: proving that the worktree is what is measured")
        with workspace.worktree(labels.BROKEN, self._commit, setup=False) as worktree:
            workspace.dependencies.seed(worktree)
            self._break(worktree)
            if problem := toolchains.isolation_problem(workspace.repository.root, worktree.root, workspace.linked):
                raise Blocked(problem)
            if not notices(worktree):
                evidence = f"with a syntax error in {count(len(self._sources), 'source file')} {symptom}"
                raise Blocked(f"{subject} does not come from the worktree: {evidence}. {_ADVICE}")

    def _require_checkout_unnamed(self) -> None:
        """A script that checks the worktree's code but measures the checkout's would notice a syntax error too."""
        repository = self._workspace.repository
        project = self._workspace.project
        wrappers = Wrappers(repository, project, repository.entries(self._commit))
        texts = {f"`{command}`": command for command in project.measured} | wrappers.texts
        for place, text in texts.items():
            if path := checkout_paths.to_code(text, repository.folder, self._sources):
                raise Blocked(
                    f"{place} names {path}, which is in your own checkout, so the worktree's code may not be what is "
                    "measured. Make that path relative. If it does no harm, set `verify_isolation: false`."
                )

    def _files(self, worktree: Worktree) -> list[Path]:
        files = [worktree.folder / path for path in self._sources]
        return [file for file in files if file.is_file() and not file.is_symlink()]

    def _break(self, worktree: Worktree) -> None:
        for file in self._files(worktree):
            file.write_bytes(_SYNTAX_ERROR + file.read_bytes())
        for command in self._workspace.project.setup:
            with suppress(CommandFailed):  # A build is meant to fail. What matters is whether the metric then does.
                self._workspace.check(worktree, command)
