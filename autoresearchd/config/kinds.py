"""The tables of modes and of agents. A new one is a line here, and the file that this line names."""

import pkgutil
from enum import Enum, StrEnum, auto
from typing import Any, Self


class Kind(StrEnum):
    """A word of the config, and where the class that implements it is.

    The class is named and not imported, because reading the config must not load the whole program.
    """

    location: str

    def __new__(cls, word: str, location: str = "", *_more: object) -> Self:
        member = str.__new__(cls, word)
        member._value_ = word
        member.location = location
        return member

    def implementation(self) -> Any:
        return pkgutil.resolve_name(self.location)


class Yields(Enum):
    """What comes of a mode's experiments."""

    MEASURED_CHANGES = auto()  # Only such a mode takes `metric`, `guards`, `holdout` and `keep_simpler`.
    CHANGES = auto()
    FINDINGS = auto()


class ModeKind(Kind):
    IMPROVE = "improve", "autoresearchd.modes.improve:Improve", Yields.MEASURED_CHANGES
    JUDGE = "judge", "autoresearchd.modes.judge.mode:Judge", Yields.CHANGES
    FIX = "fix", "autoresearchd.modes.fix.mode:Fix", Yields.CHANGES
    DEBUG = "debug", "autoresearchd.modes.findings.debug:Debug", Yields.FINDINGS
    SECURITY = "security", "autoresearchd.modes.findings.security:Security", Yields.FINDINGS

    def __init__(self, word: str, location: str = "", yields: Yields = Yields.CHANGES) -> None:
        self.yields = yields


class AgentKind(Kind):
    CLAUDE = "claude", "autoresearchd.agents.claude.agent:Claude"
    CODEX = "codex", "autoresearchd.agents.codex.agent:Codex"
    ACP = "acp", "autoresearchd.agents.acp.agent:Acp"
    COMMAND = "command", "autoresearchd.agents.command:Command"
    SWEEP = "sweep"  # No program is asked: `modes/sweep/mode.py` makes the changes.

    @property
    def is_model(self) -> bool:
        """Whether it is known to be a language model, which can play any role. A command may be anything."""
        return self not in (AgentKind.COMMAND, AgentKind.SWEEP)
