"""Finding the Codex program, and running those of its commands that ask no model."""

import os
import shutil
from pathlib import Path

from autoresearchd.base.errors import Blocked
from autoresearchd.base.text import one_line
from autoresearchd.process import child
from autoresearchd.workspace.failure import last_lines

_SECONDS = 60


class Program:
    def __init__(self, command: str | None) -> None:
        self.path = os.path.expanduser(command or "codex")
        found = shutil.which(self.path)
        if found:
            self.path = os.path.abspath(found)

    def require_working(self) -> None:
        """Raise Blocked if Codex is missing, or if its sandbox does not work here."""
        if not shutil.which(self.path):
            raise Blocked(
                f"Codex ({one_line(self.path)}) is not on PATH. "
                "Install it with `npm install -g @openai/codex`, or set `agent.command`."
            )
        # Without its sandbox Codex can run no command, and would spend the cap on finding that out.
        probe = self.call("sandbox", "--permission-profile", ":read-only", "--", "true")
        if not probe.ok:
            raise Blocked(
                "Codex cannot run a command in its sandbox. Update it with `npm install -g @openai/codex`, "
                f"and see what `codex doctor` says.\n{last_lines(probe.output)}"
            )

    def call(self, *arguments: str) -> child.Result:
        return child.run([self.path, *arguments], cwd=Path("/"), env=os.environ, seconds=_SECONDS)
