"""Reads the output of `cargo build`, `check`, `clippy` and `test`."""

from autoresearchd.measure.diagnostics.readers.cargo.compiler import read_compiler
from autoresearchd.measure.diagnostics.readers.cargo.tests import read_tests

__all__ = ["read_compiler", "read_tests"]
