"""Checks of Claude config that need no model."""

import os
import re
import shlex
from pathlib import Path

from autoresearchd.base import paths, tree
from autoresearchd.base.text import count
from autoresearchd.config.schema import Project
from autoresearchd.experiment.bench import Bench
from autoresearchd.experiment.model import PASSED, Lost, Proposal, Result
from autoresearchd.git.repository import Repository
from autoresearchd.log.words import Reason, Side
from autoresearchd.modes.judge import claude_config
from autoresearchd.workspace.scope import claude_folder
from autoresearchd.workspace.scope.path_rules import PathRules

_MOST_PROBLEMS = 20
_MOST_NAMED = 2


def keeps_config_sound(proposal: Proposal, bench: Bench) -> Result:
    """Only what the change breaks counts against it."""
    if not bench.project.edits_claude_config:
        return PASSED
    candidate = bench.sides.worktree(Side.CANDIDATE).folder
    base = bench.sides.worktree(Side.BASE).folder
    live = bench.workspace.repository.folder

    old = set(_problems(base, base, live))
    if new := [problem for problem in _problems(candidate, base, live) if problem not in old]:
        return Lost(Reason.CHECKS_FAILED, "\n".join(new[:_MOST_PROBLEMS]), is_reworkable=True)

    before = pages(base)
    for path, text in pages(candidate).items():
        if claude_config.rights(text) != claude_config.rights(before.get(path, "")):
            bench.note(f"read this closely: it changes the rights that the front matter of {path} grants")
    return PASSED


def uncommitted(project: Project, repository: Repository) -> str | None:
    """A warning of uncommitted edits in Claude Code's own folder, where few people commit."""
    if not project.is_claude_config:
        return None
    files = _uncommitted_files(project, repository)
    if not files:
        return None
    # The command names its paths, as `add -A` could take the login.
    named = files
    if len(files) > _MOST_NAMED:
        named = sorted({path.split("/")[0] for path in files})
    folder = re.sub(r"[^\w~/.-]", r"\\\g<0>", paths.shorten(repository.folder))  # Quotes would spoil the ~.
    return (
        f"Experiments do not see your uncommitted edits to {count(len(files), 'file')}, and no winner can land on "
        f"them. Commit them: git -C {folder} add {shlex.join(named)} && git -C {folder} commit -m 'My edits'"
    )


def pages(folder: Path) -> dict[str, str]:
    """The text of each Markdown file of the config in a folder."""
    files = [folder / "CLAUDE.md"]
    for name in claude_folder.CLAUDE_FOLDERS:
        files += [file for file in tree.files(folder / name) if file.name.endswith(".md")]
    return {
        file.relative_to(folder).as_posix(): file.read_bytes().decode(errors="replace")
        for file in files
        if file.is_file() and not file.is_symlink()
    }


def _problems(folder: Path, base: Path, live: Path) -> list[str]:
    def existed(path: str) -> bool:
        return os.path.lexists(base / path)

    def exists(path: str) -> bool:
        # A data file beside a skill is not versioned, and is only in the user's own folder.
        is_only_live = os.path.lexists(live / path) and not existed(path)
        return is_only_live or os.path.lexists(folder / path)

    problems = []
    for path, text in pages(folder).items():
        problems += claude_config.problems(path, text, exists, existed)
    return problems


def _uncommitted_files(project: Project, repository: Repository) -> list[str]:
    within = map(repository.from_root, claude_folder.CLAUDE_CONFIG)
    lines = repository.git.fields("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", *within)
    files = [repository.relative(line[3:]) for line in lines if not line.endswith("/")]  # A folder is a cloned skill.
    return list(filter(PathRules(project, []).is_editable, files))
