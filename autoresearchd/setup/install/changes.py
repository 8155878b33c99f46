"""Changing the user's files, and saying so."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from autoresearchd.base import files, paths
from autoresearchd.base.errors import Failure

_NEW_FILE_RIGHTS = 0o644


@dataclass(frozen=True)
class Editor:
    """Writes and removes files, and says a line about each. `what` is the name that a file has in that line."""

    say: Callable[[str], None]
    dry_run: bool

    def put(self, what: str, file: Path, content: bytes | None) -> bool:
        """Give a file its content, or with None remove it. True if that is a change."""
        before = _read(file)
        if content == before:
            if content is not None:
                self.report("unchanged", what, file)
            return False
        verb = _verb(before, content)
        if self.dry_run:
            self.report(f"would {verb}", what, file)
            return True
        if content is None:
            file.unlink()
        else:
            _write(file, content)
        self.report(f"{verb}d", what, file)
        return True

    def put_unless_edited(self, what: str, file: Path, content: bytes) -> None:
        """Install or update a file of ours, unless the user has changed it."""
        if _is_edited(file, content):
            advice = "To get this version's, move it away and install again."
            self.report("kept", what, file, f": you have changed it. {advice}")
            return
        self.put(what, file, content)
        if not self.dry_run:
            files.write_state(_installed_copy(file), content)

    def remove_unless_edited(self, what: str, file: Path, content: bytes) -> None:
        """Remove a file of ours, unless the user has changed it. `content` is what this version would install."""
        if _is_edited(file, content):
            self.report("kept", what, file, ": you have changed it.")
            return
        self.put(what, file, None)
        if not self.dry_run:
            _installed_copy(file).unlink(missing_ok=True)

    def report(self, outcome: str, what: str, file: Path, rest: str = "") -> None:
        self.say(f"{outcome:<13}{what:<14}{paths.shorten(file)}{rest}")


def _verb(before: bytes | None, after: bytes | None) -> str:
    if after is None:
        return "remove"
    if before is None:
        return "create"
    return "update"


def _is_edited(file: Path, content: bytes) -> bool:
    present = _read(file)
    if present is None:
        return False
    return present not in (content, _read(_installed_copy(file)))


def _installed_copy(file: Path) -> Path:
    """Where we keep what we last put in the file, to tell the user's edits from an older version of ours."""
    return paths.state_dir() / "installed" / file.name


def _read(file: Path) -> bytes | None:
    if not file.exists():
        return None
    return file.read_bytes()


def _write(file: Path, content: bytes) -> None:
    """Write the file whole or not at all. A symbolic link stays one, and the file keeps its rights."""
    target = Path(os.path.realpath(file))
    try:
        if target.exists() and not os.access(target, os.W_OK):  # The rename would replace it all the same.
            raise PermissionError(0, "it is read-only")
        file.parent.mkdir(parents=True, exist_ok=True)
        files.write_atomically(file, content, sync=True, rights=_NEW_FILE_RIGHTS)
    except OSError as error:
        raise Failure(
            f"Cannot write {paths.shorten(target)}: {error.strerror}. It is as it was. Make it writable, and try again."
        ) from None
