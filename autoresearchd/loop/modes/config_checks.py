"""The checks of a change to Claude config. Only what the change breaks counts against it."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from autoresearchd.loop.attempt import Attempt, Dropped
from autoresearchd.verdict import claude_config, implied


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
        if claude_config.powers(text) != claude_config.powers(before.get(path, "")):
            attempt.note(f"read this closely: it changes the rights that the front matter of {path} grants")


def pages(folder: Path) -> Iterator[tuple[str, str]]:
    """Each Markdown file of the config, with its text."""
    files = [
        folder / "CLAUDE.md",
        *(file for name in implied.CLAUDE_FOLDERS for file in sorted((folder / name).rglob("*.md"))),
    ]
    for file in files:
        if file.is_file() and not file.is_symlink():
            yield file.relative_to(folder).as_posix(), file.read_bytes().decode(errors="replace")
