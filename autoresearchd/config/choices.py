"""The keys of the config that take one of a few words."""

from enum import StrEnum


class Billing(StrEnum):
    AUTO = "auto"
    SUBSCRIPTION = "subscription"
    API = "api"


class Merge(StrEnum):
    AUTO = "auto"
    REVIEW = "review"
    BRANCH = "branch"


class PairingChoice(StrEnum):
    AUTO = "auto"
    TOGETHER = "together"
    IN_TURN = "in_turn"


class Suite(StrEnum):
    """The tool whose benchmarks are the metric."""

    AUTO = "auto"
    NONE = "none"
    GO = "go"
    CRITERION = "criterion"
    LIBTEST = "libtest"
    PYTEST_BENCHMARK = "pytest-benchmark"
    PYPERF = "pyperf"
    VITEST = "vitest"
    HYPERFINE = "hyperfine"
    GOOGLE_BENCHMARK = "google-benchmark"
    JMH = "jmh"
    LINES = "lines"


class StuckAction(StrEnum):
    ASK = "ask"
    CONTINUE = "continue"
    SKIP = "skip"


class Integrity(StrEnum):
    CONFIRMATORY = "confirmatory"
    EXPLORATORY = "exploratory"
