"""A folder in which an agent runs under a version of Claude's config, and without the live one."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from autoresearchd.base import labels
from autoresearchd.git import compose
from autoresearchd.modes.judge import claude_config, config_checks
from autoresearchd.workspace import worktrees
from autoresearchd.workspace.scope import claude_folder
from autoresearchd.workspace.workspace import Workspace
from autoresearchd.workspace.worktrees import Worktree


@contextmanager
def folder_under(config: Path, workspace: Workspace, number: int) -> Iterator[Worktree]:
    """A worktree that holds nothing but the config, as its `.claude`."""
    empty = compose.side_by_side(workspace.repository, {})
    label = labels.of_agent(labels.Purpose.TASK, number)
    with worktrees.create(workspace.repository, workspace.project, label, empty) as task:
        task.detach_from_repository()
        _install(config, task.folder / ".claude")
        yield task


def _install(config: Path, target: Path) -> None:
    """Copy the config under test. An agent wrote it a minute ago, so it gets no say in what the next one may do."""
    target.mkdir(parents=True)
    for name in claude_folder.CLAUDE_CONFIG:
        if (config / name).is_dir():
            shutil.copytree(config / name, target / name, ignore_dangling_symlinks=True)
        elif (config / name).is_file():
            shutil.copy(config / name, target / name)
    for path, text in config_checks.pages(target).items():
        (target / path).write_text(claude_config.without_powers(text), encoding="utf-8")
