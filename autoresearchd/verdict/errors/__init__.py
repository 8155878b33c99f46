"""Counting the errors in a command's output, and telling a repair from a regression or a cover-up."""

from autoresearchd.verdict.errors.model import STAGES, Error, Run
from autoresearchd.verdict.errors.progress import counts, fewer_tests, in_order, is_progress, regression
from autoresearchd.verdict.errors.reading import read
from autoresearchd.verdict.errors.transcript import Transcript

__all__ = [
    "STAGES",
    "Error",
    "Run",
    "Transcript",
    "counts",
    "fewer_tests",
    "in_order",
    "is_progress",
    "read",
    "regression",
]
