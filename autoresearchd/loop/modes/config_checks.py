"""The checks of a change to Claude config. Only what the change breaks counts against it."""

import os
import re
import shlex
from collections.abc import Callable, Iterator
from pathlib import Path

from autoresearchd.base import paths
from autoresearchd.base.text import count
from autoresearchd.loop.attempt import Attempt, Dropped
from autoresearchd.loop.job import Job
from autoresearchd.modes.judge import claude_config
from autoresearchd.workspace import implied
from autoresearchd.workspace.path_rules import PathRules

_MOST_NAMED = 2


def require_sound(attempt: Attempt, candidate: Path, make_base: Callable[[], Path]) -> None:
    base, live = make_base(), attempt.job.repository.folder

    def existed(path: str) -> bool:
        return os.path.lexists(base / path)

    def problems(folder: Path) -> list[str]:
        def exists(path: str) -> bool:
            """A data file beside a skill is not versioned, and is only in the user's own folder."""
            return os.path.lexists(folder / path) or (os.path.lexists(live / path) and not existed(path))

        return [each for path, text in pages(folder) for each in claude_config.problems(path, text, exists, existed)]

    old = set(problems(base))
    if new := [problem for problem in problems(candidate) if problem not in old]:
        raise Dropped("checks_failed", "\n".join(new[:20]), repairable=True)
    before = dict(pages(base))
    for path, text in pages(candidate):
        if claude_config.rights(text) != claude_config.rights(before.get(path, "")):
            attempt.note(f"read this closely: it changes the rights that the front matter of {path} grants")


def uncommitted(job: Job) -> str | None:
    """Few people commit in Claude Code's own folder. The command names its paths, as `add -A` could take the login."""
    if not job.project.is_claude_config:
        return None
    repository, rules = job.repository, PathRules(job.project, [])
    within = map(repository.from_root, implied.CLAUDE_CONFIG)
    status = repository.git.fields(
        "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", *within
    )
    files = [repository.relative(line[3:]) for line in status if not line.endswith("/")]  # Not a cloned skill.
    if not (files := [path for path in files if rules.is_editable(path)]):
        return None
    named = shlex.join(files if len(files) <= _MOST_NAMED else sorted({path.split("/")[0] for path in files}))
    git = "git -C " + re.sub(r"[^\w~/.-]", r"\\\g<0>", paths.shorten(repository.folder))  # Quotes would spoil the ~.
    return (
        f"Experiments do not see your uncommitted edits to {count(len(files), 'file')}, and no winner can land on "
        f"them. Commit them: {git} add {named} && {git} commit -m 'My edits'"
    )


def pages(folder: Path) -> Iterator[tuple[str, str]]:
    """Each Markdown file of the config, with its text."""
    files = [
        folder / "CLAUDE.md",
        *(file for name in implied.CLAUDE_FOLDERS for file in sorted((folder / name).rglob("*.md"))),
    ]
    for file in files:
        if file.is_file() and not file.is_symlink():
            yield file.relative_to(folder).as_posix(), file.read_bytes().decode(errors="replace")
