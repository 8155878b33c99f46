"""Counting the errors in a command's output, and telling a repair from a regression or a cover-up."""

from autoresearchd.measure.diagnostics.model import STAGES, Error, Run, Stage
from autoresearchd.measure.diagnostics.progress import counts, fewer_tests, in_order, is_progress, regression
from autoresearchd.measure.diagnostics.reading import read
from autoresearchd.measure.diagnostics.transcript import Transcript

__all__ = [
    "STAGES",
    "Error",
    "Run",
    "Stage",
    "Transcript",
    "counts",
    "fewer_tests",
    "in_order",
    "is_progress",
    "read",
    "regression",
]
