"""What `init` needs to know, and the keys of the config that say it."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import click

from autoresearchd.base.errors import UsageError
from autoresearchd.config import values
from autoresearchd.config.choices import Suite
from autoresearchd.setup.editing.config_edit import Keys

NO_INTEGRITY = "none"  # The user has said that the code analyses no study data.

_LARGEST_WRITTEN_WHOLE = 1e9
_PARTS_OF_GUARD = ("name", "direction", "max_regression")


@dataclass
class Answers:
    """Filled from a proposal, from flags and from questions. Each field but the last is also a flag of `init`."""

    name: str = ""
    goal: str = ""
    benchmarks: list[str] = field(default_factory=list)
    metric: str = ""
    metric_command: str = ""
    pattern: str = ""
    suite: str = ""
    direction: str = ""
    guards: list[str] = field(default_factory=list)  # Each as `NAME:DIRECTION:LIMIT`.
    frozen: list[str] = field(default_factory=list)
    verify_isolation: bool = True
    scope: list[str] = field(default_factory=list)
    setup: list[str] = field(default_factory=list)
    copy: list[str] = field(default_factory=list)
    link: list[str] = field(default_factory=list)
    writable: list[str] = field(default_factory=list)
    time_limit: float = 10
    experiment_usd: float | None = None
    daily_usd: float | None = None
    mode: str = ""
    merge: str = ""
    agent: str = ""
    agent_command: str = ""
    integrity: str = ""
    study_data: list[str] = field(default_factory=list)
    analysis_plan: list[str] = field(default_factory=list)
    further: Keys = field(default_factory=dict)  # Keys that follow from the toolchain, or from another tool's files.

    @property
    def needs_direction(self) -> bool:
        """Whether the user must say which way is better. Less time is always better."""
        return bool(self.metric or self.pattern) or self.suite == Suite.LINES

    def project(self, path: str) -> Keys:
        """Return the project's keys, in the order in which they are written."""
        further = dict(self.further)
        metric = {
            "name": self.metric,
            "command": self.metric_command,
            "pattern": self.pattern,
            "suite": self.suite.removeprefix(Suite.AUTO),  # The default is not written.
            "direction": self.direction,
        }
        keys = {
            "path": path,
            "name": self.name,
            "mode": self.mode,
            "merge": self.merge,
            "agent": _filled({"kind": self.agent, "command": self.agent_command}),
            "goal": self.goal,
            "benchmarks": self.benchmarks,
            "metric": _filled(metric) | further.pop("metric", {}),
            "guards": [_guard(typed) for typed in self.guards],
            "integrity": self.integrity,
            "study_data": self.study_data,
            "analysis_plan": self.analysis_plan,
            "scope": self.scope,
            "frozen": self.frozen,
            "setup": self.setup,
            "copy": self.copy,
            "link": self.link,
            "writable": self.writable,
            **further,
            "time_limit_minutes": without_point(self.time_limit),
        }
        if self.integrity == NO_INTEGRITY:
            del keys["integrity"]
        keys = _filled(keys)
        if not self.verify_isolation:
            keys["verify_isolation"] = False
        return keys

    def budget(self) -> Keys:
        """Return the keys to set under `budget`."""
        caps = {"daily_usd": self.daily_usd, "experiment_usd": self.experiment_usd}
        return {name: without_point(cap) for name, cap in caps.items() if cap is not None}


@dataclass
class Found:
    """What a folder's files suggest."""

    answers: Answers
    ideas: Path | None = None  # Another tool's list of them.
    advice: list[str] = field(default_factory=list)  # Lines to show once the project has been added.


def amount(typed: str | float) -> float:
    """Read a number above 0, as the config would."""
    with suppress(ValueError):
        value = values.number(str(typed).strip().strip("$"))
        if value > 0:
            return value
    raise click.BadParameter(f"{typed!r} is not a number above 0, such as 2.5.")


def without_point(number: float) -> float:
    """Turn 10.0 into 10, so that it is written that way."""
    if number % 1 == 0 and number < _LARGEST_WRITTEN_WHOLE:
        return int(number)
    return number


def _guard(typed: str) -> Keys:
    """Only take it apart. The config says what is wrong with a part."""
    parts = typed.rsplit(":", 2)
    if len(parts) != len(_PARTS_OF_GUARD):
        raise UsageError(f"--guard {typed!r} is not NAME:DIRECTION:LIMIT. Write it like rss_mb:lower:5%.")
    return dict(zip(_PARTS_OF_GUARD, parts, strict=True))


def _filled(keys: Keys) -> Keys:
    return {name: value for name, value in keys.items() if value}
