"""The tables of modes and of agents. A new one is a line here, and the file that this line names."""

import pkgutil
from enum import StrEnum
from typing import Any, Self


class Kind(StrEnum):
    """A word of the config, and where the class that implements it is.

    The class is named and not imported, because reading the config must not load the whole program.
    """

    location: str

    def __new__(cls, word: str, location: str = "") -> Self:
        member = str.__new__(cls, word)
        member._value_ = word
        member.location = location
        return member

    def implementation(self) -> Any:
        return pkgutil.resolve_name(self.location)


class ModeKind(Kind):
    IMPROVE = "improve", "autoresearchd.modes.improve:Improve"
    JUDGE = "judge", "autoresearchd.modes.judge.mode:Judge"
    FIX = "fix", "autoresearchd.modes.fix.mode:Fix"
    DEBUG = "debug", "autoresearchd.modes.findings.debug:Debug"
    SECURITY = "security", "autoresearchd.modes.findings.security:Security"


class AgentKind(Kind):
    CLAUDE = "claude", "autoresearchd.agents.claude.agent:Claude"
    CODEX = "codex", "autoresearchd.agents.codex.agent:Codex"
    COMMAND = "command", "autoresearchd.agents.command:Command"
    SWEEP = "sweep"  # No program is asked: `modes/sweep.py` makes the changes.
