"""The one way to call git."""

import os
import signal
import subprocess
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from autoresearchd.base.errors import Failure
from autoresearchd.base.text import one_line
from autoresearchd.process import strays

_SECONDS = 600
_MOMENT = 2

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
}


class GitError(Failure):
    def __init__(self, arguments: tuple[str, ...], code: int, message: str) -> None:
        super().__init__(f"`git {one_line(' '.join(arguments), 120)}` exited with {code}: {one_line(message, 400)}")
        self.code, self.message = code, message


@dataclass(frozen=True)
class Git:
    """Git, run in `folder` with `options` before each command."""

    folder: Path
    options: tuple[str, ...] = ()

    def __call__(self, *arguments: str, stdin: str = "", env: Mapping[str, str] | None = None) -> str:
        return os.fsdecode(self.raw(*arguments, stdin=stdin, env=env)).removesuffix("\n")

    def maybe(self, *arguments: str) -> str | None:
        """The output, or None where git says no."""
        try:
            return self(*arguments)
        except GitError:
            return None

    def fields(self, *arguments: str, env: Mapping[str, str] | None = None) -> list[str]:
        """The output of a command that was given `-z`."""
        return os.fsdecode(self.raw(*arguments, env=env)).split("\0")[:-1]

    def raw(self, *arguments: str, stdin: str = "", env: Mapping[str, str] | None = None) -> bytes:
        try:
            import git  # Slow to load, and it fails if git is missing.
        except ImportError:
            raise Failure("git is not installed, or not on PATH. Install git 2.31 or later.") from None

        settings = [word for key, value in _SETTINGS.items() for word in ("-c", f"{key}={value}")]
        with tempfile.TemporaryFile() as given:
            given.write(os.fsencode(stdin))
            given.seek(0)
            # No `Repo` is opened, so none of its `cat-file` children can be left behind. In a session of its own, git
            # finishes what it is doing even if we are killed.
            running = git.Git("/").execute(
                ["git", "-C", str(self.folder), *settings, *self.options, *arguments],
                as_process=True,
                istream=given,
                env={**_ENVIRONMENT, **(env or {})},
                start_new_session=True,
                pass_fds=strays.tether,
            )
        assert running.proc
        output, message = _finish(running.proc)
        if running.proc.returncode != 0:
            raise GitError(arguments, running.proc.returncode, os.fsdecode(message or output))
        return output


def _finish(process: "subprocess.Popen[bytes]") -> tuple[bytes, bytes]:
    """GitPython's own timeout sends SIGKILL, which leaves git's locks, and its timer would keep us from exiting."""
    try:
        return process.communicate(timeout=_SECONDS)
    except subprocess.TimeoutExpired:
        return b"", f"it did not finish in {_SECONDS} seconds".encode()
    finally:
        for number in (0, signal.SIGTERM, signal.SIGKILL):  # First it gets a moment to finish unasked.
            if process.poll() is None:
                with suppress(OSError, subprocess.TimeoutExpired):
                    os.killpg(process.pid, number)
                    process.wait(_MOMENT)
