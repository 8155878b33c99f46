"""The kinds of pane. They are apart from `pane.py` since the command line loads them for every command."""

from enum import StrEnum


class PaneKind(StrEnum):
    LOG = "log"  # The overview's list of experiments.
    SUMMARY = "summary"  # The overview's table of projects.
    WORKER = "worker"  # One project's loop.
