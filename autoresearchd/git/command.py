"""The one way to call git on a project. GitPython would add a third to the time of `status`, and 4 MB to a worker."""

import os
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec import Struct

from autoresearchd.base.errors import Failure
from autoresearchd.base.text import one_line
from autoresearchd.process import strays

_TIMEOUT_SECONDS = 600
_SECONDS_TO_END = 2
_NO_SIGNAL = 0

_SETTINGS = {
    "core.hooksPath": "/dev/null",  # A hook or a signing prompt can hang.
    "commit.gpgSign": "false",
    "push.gpgSign": "false",
    "merge.verifySignatures": "false",
    "core.fsmonitor": "false",  # These three start processes that live on.
    "gc.auto": "0",
    "maintenance.auto": "false",
    "submodule.recurse": "false",
    "rerere.enabled": "false",
    "i18n.commitEncoding": "UTF-8",
}
_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",  # Otherwise merely reading refreshes the user's index.
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_LITERAL_PATHSPECS": "1",
    "LANGUAGE": "C",  # Some of its messages are read.
    "LC_ALL": "C",
}


class GitError(Failure):
    def __init__(self, arguments: tuple[str, ...], code: int, message: str) -> None:
        command = one_line(" ".join(arguments), 120)
        super().__init__(f"`git {command}` exited with {code}: {one_line(message, 400)}")
        self.code = code
        self.message = message


class Git(Struct, frozen=True):
    """Git, run in `folder` with `options` before each command."""

    folder: Path
    options: tuple[str, ...] = ()

    def __call__(self, *arguments: str, stdin: str = "", env: Mapping[str, str] | None = None) -> str:
        """Return a command's output as text, without the last line break. Raises GitError if it fails."""
        return os.fsdecode(self.raw(*arguments, stdin=stdin, env=env)).removesuffix("\n")

    def maybe(self, *arguments: str) -> str | None:
        """Return a command's output, or None if it fails."""
        try:
            return self(*arguments)
        except GitError:
            return None

    def succeeds(self, *arguments: str) -> bool:
        return self.maybe(*arguments) is not None

    def fields(self, *arguments: str, env: Mapping[str, str] | None = None) -> list[str]:
        """Split the output of a command that was given `-z`."""
        return os.fsdecode(self.raw(*arguments, env=env)).split("\0")[:-1]

    def raw(self, *arguments: str, stdin: str = "", env: Mapping[str, str] | None = None) -> bytes:
        """Return a command's output as it is. Raises GitError if it fails."""
        with _running(self._command_line(arguments), stdin, env or {}) as process:
            output, message = _read(process)
        if process.returncode != 0:
            raise GitError(arguments, process.returncode, os.fsdecode(message or output))
        return output

    def _command_line(self, arguments: tuple[str, ...]) -> list[str]:
        words = ["git", "-C", str(self.folder)]
        for key, value in _SETTINGS.items():
            words += ["-c", f"{key}={value}"]
        return [*words, *self.options, *arguments]


@contextmanager
def _running(command_line: list[str], stdin: str, env: Mapping[str, str]) -> Iterator[subprocess.Popen[bytes]]:
    """Start git, and see to it that it has ended on the way out."""
    with tempfile.TemporaryFile() as given:
        given.write(os.fsencode(stdin))
        given.seek(0)
        try:
            process = subprocess.Popen(
                command_line,
                cwd="/",
                env={**os.environ, **_ENVIRONMENT, **env},
                stdin=given,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,  # So git finishes what it is doing even if we are killed.
                pass_fds=strays.inherited_locks,
            )
        except FileNotFoundError:
            raise Failure("git is not installed, or not on PATH. Install git 2.31 or later.") from None
    try:
        yield process
    finally:
        _end(process)


def _read(process: subprocess.Popen[bytes]) -> tuple[bytes, bytes]:
    """Wait for git's output and its error message. A git that hangs is not killed here, as it would leave its locks."""
    try:
        return process.communicate(timeout=_TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        return b"", f"it did not finish in {_TIMEOUT_SECONDS} seconds".encode()


def _end(process: subprocess.Popen[bytes]) -> None:
    for number in (_NO_SIGNAL, signal.SIGTERM, signal.SIGKILL):  # First it gets a moment to finish unasked.
        if process.poll() is not None:
            return
        with suppress(OSError, subprocess.TimeoutExpired):
            os.killpg(process.pid, number)
            process.wait(_SECONDS_TO_END)
