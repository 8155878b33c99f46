"""The kinds of pane."""

from enum import StrEnum


class PaneKind(StrEnum):
    LOG = "log"  # The overview's list of experiments.
    SUMMARY = "summary"  # The overview's table of projects.
    WORKER = "worker"  # One project's loop.
