"""Counts the errors in a command's output, and tells a repair from a regression or a cover-up.

`read` turns output into a `Run`, with the help of one reader for each tool. `regression` and `is_progress` compare
the runs of a base with those of a candidate.
"""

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
