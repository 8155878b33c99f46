"""The table of benchmark tools. A new one is a subclass of `BenchmarkTool`, a word in `Suite`, and a line here."""

from autoresearchd.base.text import uncoloured
from autoresearchd.config.choices import Suite
from autoresearchd.measure.suites.cargo import Criterion, Libtest
from autoresearchd.measure.suites.go import Go
from autoresearchd.measure.suites.google_benchmark import GoogleBenchmark
from autoresearchd.measure.suites.hyperfine import Hyperfine
from autoresearchd.measure.suites.jmh import Jmh
from autoresearchd.measure.suites.lines import Lines
from autoresearchd.measure.suites.pyperf import Pyperf
from autoresearchd.measure.suites.pytest_benchmark import PytestBenchmark
from autoresearchd.measure.suites.tool import BenchmarkTool
from autoresearchd.measure.suites.vitest import Vitest

TOOLS: dict[Suite, type[BenchmarkTool]] = {
    Suite.GO: Go,
    Suite.CRITERION: Criterion,
    Suite.LIBTEST: Libtest,
    Suite.PYTEST_BENCHMARK: PytestBenchmark,
    Suite.PYPERF: Pyperf,
    Suite.VITEST: Vitest,
    Suite.HYPERFINE: Hyperfine,
    Suite.GOOGLE_BENCHMARK: GoogleBenchmark,
    Suite.JMH: Jmh,
    Suite.LINES: Lines,
}


def that_prints(line: str) -> Suite | None:
    """Recognise a tool by a line of its output, which shows through any wrapper."""
    line = uncoloured(line)
    for suite, tool in TOOLS.items():
        if tool.sign and tool.sign.search(line):
            return suite
    return None
