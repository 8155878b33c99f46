"""An `Access`, as a profile for sandbox-exec. Of the rules that match a path, the last one counts."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from autoresearchd.base import system
from autoresearchd.workspace import sandbox
from autoresearchd.workspace.access import Access
from autoresearchd.workspace.worktrees import Worktree

_OPENING = (
    "(version 1)",
    "(allow default)",
    "(deny signal)",
    "(allow signal (target same-sandbox))",
    "(deny file-write*)",
    '(allow file-write* (subpath "/dev"))',
)

# Each takes the place of a path.
_WRITABLE = "(allow file-read* file-write* (subpath {0}))"
_READ_ONLY = "(allow file-read* (subpath {0}))\n(deny file-write* (subpath {0}))"
_HIDDEN = "(deny file-read* file-write* (subpath {0}))"
_PASSABLE = "(allow file-read-metadata (literal {0}))"
_NO_SOCKETS = "(deny network-outbound (remote unix-socket (subpath {0})))"  # To connect is neither to read nor write.

# From macOS's headers.
_CS_DARWIN_USER_TEMP_DIR = 65537
_CS_DARWIN_USER_CACHE_DIR = 65538
_F_GETPATH = 50


@dataclass(frozen=True)
class _Rule:
    form: str
    path: Path


def confine(argv: list[str], access: Access, cwd: Path, mentioned: list[Path]) -> list[str]:
    """Paths go in as parameters, so that no name can alter the profile."""
    shared = _users_temporary_folders()
    rules = _rules(_WRITABLE, shared)
    for folder in shared:  # The project itself may lie in one.
        rules += _rules(_READ_ONLY, sandbox.entries_holding(mentioned, folder))
    rules += _rules(_WRITABLE, access.granted)
    rules += _nested_rules(access)
    rules += _rules(_NO_SOCKETS, sandbox.socket_folders())

    profile = list(_OPENING)
    parameters = []
    for number, rule in enumerate(rules):
        profile.append(rule.form.format(f'(param "P{number}")'))
        parameters += ["-D", f"P{number}={rule.path}"]
    return ["sandbox-exec", "-p", "\n".join(profile), *parameters, *argv]


def temp_as_seen(worktree: Worktree) -> Path:
    """Nothing can be mounted over /tmp. The folder's own path would leave no room for a socket's name."""
    return worktree.temp_by_short_path()


def _nested_rules(access: Access) -> list[_Rule]:
    """Order the paths that may lie inside one another, so that the innermost come last."""
    shown = _rules(_READ_ONLY, access.read_only) + _rules(_WRITABLE, [*access.own, access.temp])
    hidden = _rules(_HIDDEN, access.hidden + sandbox.socket_folders())
    by_depth = sorted(shown + hidden, key=lambda rule: len(rule.path.parts))
    return by_depth + _ways_in(shown, hidden)


def _ways_in(shown: list[_Rule], hidden: list[_Rule]) -> list[_Rule]:
    """Programs look at each folder above their own, and such a folder may be hidden."""
    hidden_paths = {rule.path for rule in hidden}
    above = {folder for rule in shown for folder in rule.path.parents}
    closed = [folder for folder in above if hidden_paths.intersection([folder, *folder.parents])]
    return [_Rule(_PASSABLE, folder) for folder in sorted(closed)]


def _users_temporary_folders() -> list[Path]:
    """`mktemp` and Apple's compilers write here, whatever TMPDIR says."""
    folders = []
    for name in (_CS_DARWIN_USER_TEMP_DIR, _CS_DARWIN_USER_CACHE_DIR):
        with suppress(OSError):
            if folder := os.confstr(name):
                folders.append(Path(folder).resolve())
    return folders


def _rules(form: str, paths: list[Path]) -> list[_Rule]:
    return [_Rule(form, _as_on_disk(path)) for path in paths]


def _as_on_disk(path: Path) -> Path:
    """Spell a path as the kernel does: /tmp and /var are links, and the user may have typed a name in another case."""
    real = os.path.realpath(path)
    with suppress(OSError), _opened(real) as descriptor:
        answer = fcntl.fcntl(descriptor, _F_GETPATH, bytes(system.THIS.longest_path))
        spelt = os.fsdecode(answer.partition(b"\0")[0])
        if spelt.casefold() == real.casefold():  # Else it is another hard link to the file.
            return Path(spelt)
    return Path(real)


@contextmanager
def _opened(path: str) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
