"""Who makes the demo's changes. The command line loads this for every command, so it imports nothing of ours."""

from enum import StrEnum


class DemoAgent(StrEnum):
    SCRIPTED = "scripted"  # `sample/replay.py`, which hands in prepared patches and probes.
    CLAUDE = "claude"
