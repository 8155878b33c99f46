"""Changing the user's files, and saying so."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from autoresearchd.base import files, paths
from autoresearchd.base.errors import Failure


@dataclass(frozen=True)
class Editor:
    say: Callable[[str], None]
    dry_run: bool

    def put(self, what: str, file: Path, content: bytes | None) -> bool:
        """Give a file its content, or with None remove it. True if that is a change."""
        before = read(file)
        if content == before:
            if content is not None:
                self.report("unchanged", what, file)
            return False
        verb = "remove" if content is None else "create" if before is None else "update"
        if not self.dry_run:
            _write(file, content)
        self.report(f"would {verb}" if self.dry_run else f"{verb}d", what, file)
        return True

    def put_unless_edited(self, what: str, file: Path, content: bytes, *, remove: bool = False) -> None:
        """A copy of what was last put there tells the user's edits from an older version of ours."""
        copy = paths.state_dir() / "installed" / file.name
        if read(file) not in (None, content, read(copy)):
            advice = "" if remove else " To get this version's, move it away and install again."
            self.report("kept", what, file, f": you have changed it.{advice}")
            return
        self.put(what, file, None if remove else content)
        if not self.dry_run:
            copy.unlink(missing_ok=True) if remove else files.write_state(copy, content)

    def report(self, outcome: str, what: str, file: Path, rest: str = "") -> None:
        self.say(f"{outcome:<13}{what:<14}{paths.shorten(file)}{rest}")


def read(file: Path) -> bytes | None:
    return file.read_bytes() if file.exists() else None


def _write(file: Path, content: bytes | None) -> None:
    """Whole or not at all. A symbolic link stays one, and the file keeps its rights."""
    if content is None:
        file.unlink()
        return
    target = Path(os.path.realpath(file))
    try:
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(0, "it is read-only")
        file.parent.mkdir(parents=True, exist_ok=True)
        files.write_atomically(file, content, sync=True, rights=0o644)
    except OSError as error:
        raise Failure(
            f"Cannot write {paths.shorten(target)}: {error.strerror}. It is as it was. Make it writable, and try again."
        ) from None
