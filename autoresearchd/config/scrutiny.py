"""Who looks at a winner before it is merged: a probe, a critic, both or neither.

The defaults depend on what the metric measures. Its unit can tell that, so they are settled only at the baseline.
"""

import re
from enum import Enum

from msgspec import Struct

from autoresearchd.config.schema import Project


class Quantity(Enum):
    """What a metric measures."""

    TIME = "time"  # Or a rate.
    SIZE = "memory or size"
    QUALITY = "quality"  # It cannot get better unless behaviour changes.
    UNKNOWN = "unknown"


# The first that has a word of the metric's counts.
_WORDS = {
    Quantity.QUALITY: "loss accuracy acc score coverage error errors perplexity bpb precision recall f1 auc reward",
    Quantity.TIME: """
        time times duration elapsed latency runtime wall cpu cycles instructions speed throughput ops qps rps fps hz
        seconds second secs sec s milliseconds millis msec ms microseconds micros usec us µs μs nanoseconds nanos ns
        minutes p50 p90 p95 p99
    """,
    Quantity.SIZE: "memory mem rss heap alloc allocs allocations size bytes byte kb kib mb mib gb gib",
}
_ESCAPE_OR_CLASS = r"\\.|\[[^]]*\]"  # Of a pattern, where `\s` is not seconds.
_WORD_BREAK = r"[\W_]+|(?<=[a-z])(?=[A-Z][a-z])"


class Scrutiny(Struct, frozen=True, kw_only=True):
    quantity: Quantity
    has_critic: bool
    has_writer: bool  # An agent writes a probe for each winner.
    command: str | None  # The user's own probe.
    holds_unprobed: bool
    is_one_call: bool  # The probe's writer is the critic too.

    @property
    def has_probe(self) -> bool:
        return self.has_writer or self.command is not None

    @property
    def asks_model(self) -> bool:
        return self.has_critic or self.has_writer


def of(project: Project, unit: str) -> Scrutiny:
    """Work out whether a project's winners meet a probe and a critic.

    `unit` is that of the baseline's reading, if there is one.
    """
    quantity = _quantity(project, unit)
    is_on_by_default = project.agent.kind.is_model and quantity in (Quantity.TIME, Quantity.SIZE)
    has_critic = is_on_by_default if project.critic is None else project.critic
    has_writer = project.probe is True or (project.probe == "auto" and is_on_by_default)
    return Scrutiny(
        quantity=quantity,
        has_critic=has_critic,
        has_writer=has_writer,
        command=project.probe_command,
        holds_unprobed=project.probe != "auto",
        is_one_call=has_critic and has_writer and project.agent.kind.is_model,
    )


def _quantity(project: Project, unit: str) -> Quantity:
    metric = project.metric
    if not project.has_metric or project.new_tests:
        return Quantity.QUALITY
    if metric.is_time:
        return Quantity.TIME
    if unit.partition("/")[0] == "B":
        return Quantity.SIZE
    name = metric.name or re.sub(_ESCAPE_OR_CLASS, " ", metric.pattern or "")
    for text in (name, unit):
        words = {word.lower() for word in re.split(_WORD_BREAK, text)}
        for quantity, known in _WORDS.items():
            if words.intersection(known.split()):
                return quantity
    return Quantity.UNKNOWN
