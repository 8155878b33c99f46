"""Reads the output of pytest."""

from autoresearchd.measure.diagnostics.readers.pytest.results import read

__all__ = ["read"]
