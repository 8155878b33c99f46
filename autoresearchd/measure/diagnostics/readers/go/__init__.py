"""Reads the output of `go build`, `go vet` and `go test`."""

from autoresearchd.measure.diagnostics.readers.go.compiler import read_compiler
from autoresearchd.measure.diagnostics.readers.go.tests import read_tests

__all__ = ["read_compiler", "read_tests"]
