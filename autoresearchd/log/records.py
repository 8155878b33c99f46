"""The files kept beside the log for each experiment: its raw samples, patch, prompt and output."""

from contextlib import suppress

import msgspec

from autoresearchd.base import files, paths
from autoresearchd.log import rows
from autoresearchd.log.log import Log
from autoresearchd.log.words import Pairing, Reason, Series, Side
from autoresearchd.stats.comparison import Direction, Pair, Rule
from autoresearchd.stats.noise import Noise
from autoresearchd.stats.usage import Usage

KEEP_OUTPUT_OF = 200  # Experiments of each project. Rows, samples and patches are kept for ever.


class Sample(msgspec.Struct, kw_only=True):
    """What one run of one side gave."""

    side: Side
    seed: int
    value: float
    guards: dict[str, float] = {}
    benchmarks: dict[str, float] = {}  # Of a suite: those that ran.
    memory: dict[str, float] = {}  # By benchmark, of a run that was made alone.
    usage: Usage | None = None  # Of a run that was made alone.


class Comparison(msgspec.Struct, kw_only=True):
    """All that a decision was made from, so that `audit` can make it again."""

    series: Series
    base: str
    tree: str
    rule: Rule = Rule(Direction.LOWER)
    noise: Noise = Noise()
    screening: list[Sample] = []  # The single runs that come before the pairs of a slow metric.
    judged_on: str = ""  # The base on which the samples were taken, if the branch has moved since.
    inconclusive: bool = False  # It neither showed nor ruled out the gain that was won on an earlier base.
    samples: list[Sample] = []  # In the order run. Each two are a pair.
    pairing: Pairing = Pairing.IN_TURN  # Of `samples`.
    alone: list[Sample] = []  # If it began together: the pairs that ran in turn, to check that.
    why_in_turn: str = ""  # If it began together.
    is_timing: bool = False  # The metric is a time or a rate.
    allowed_losses: dict[str, float] = {}  # For those benchmarks of a suite that earlier merges have made worse.

    def pairs(self, guard: str | None = None) -> list[Pair]:
        return pairs_of(self.samples, guard)

    def samples_alone(self) -> list[Sample]:
        """The runs whose readings are what a user would see."""
        if self.pairing == Pairing.TOGETHER:
            return self.alone
        return self.samples

    def pairs_alone(self, guard: str | None = None) -> list[Pair]:
        return pairs_of(self.samples_alone(), guard)

    def benchmark_alone(self, name: str) -> list[Pair]:
        return [pair[name] for pair in suite_pairs_of(self.samples_alone()) if name in pair]


class _Record(msgspec.Struct):
    reason: Reason = Reason.IMPROVED
    comparisons: list[Comparison] = []


def pairs_of(samples: list[Sample], guard: str | None = None) -> list[Pair]:
    """The values of the metric, or of one guard, as (base, candidate)."""

    def values(side: Side) -> list[float]:
        own = [sample for sample in samples if sample.side == side]
        if guard:
            return [sample.guards[guard] for sample in own]
        return [sample.value for sample in own]

    return list(zip(values(Side.BASE), values(Side.CANDIDATE), strict=False))


def suite_pairs_of(samples: list[Sample]) -> list[dict[str, Pair]]:
    """For each pair, its benchmarks' values as (base, candidate). Empty if the metric is no suite."""
    base = [sample.benchmarks for sample in samples if sample.side == Side.BASE and sample.benchmarks]
    candidate = [sample.benchmarks for sample in samples if sample.side == Side.CANDIDATE]
    pairs = []
    for one, other in zip(base, candidate, strict=False):
        pairs.append({name: (one[name], other[name]) for name in one if name in other})
    return pairs


def usages_of(samples: list[Sample]) -> list[tuple[Usage, Usage]]:
    """How the runs of each pair spent their time, as (base, candidate)."""

    def usages(side: Side) -> list[Usage]:
        return [sample.usage for sample in samples if sample.side == side and sample.usage]

    return list(zip(usages(Side.BASE), usages(Side.CANDIDATE), strict=False))


def close_experiment(log: Log, row: rows.Experiment, comparisons: list[Comparison]) -> None:
    """Append the row that ends an experiment, with its samples beside it."""
    with suppress(OSError):  # With the disk nearly full, it is the row that matters.
        save(row, comparisons)
    log.append(row)
    _prune(row.project, row.id)


def save(row: rows.Experiment, comparisons: list[Comparison]) -> None:
    """Write NNNN.json. A winner's is synced, since it is the evidence for a merge."""
    record = msgspec.to_builtins(row) | {"comparisons": comparisons}
    text = msgspec.json.format(msgspec.json.encode(record)) + b"\n"
    write(row.project, row.id, "json", text, sync=row.status.is_win)


def comparisons(project: str, number: int) -> list[Comparison]:
    return _saved(project, number).comparisons


def reason_of_win(project: str, number: int) -> Reason:
    """Why a winner won, whatever has become of it since."""
    return _saved(project, number).reason


def _saved(project: str, number: int) -> _Record:
    try:
        return msgspec.json.decode(read(project, number, "json"), type=_Record)
    except (msgspec.DecodeError, UnicodeError):
        return _Record()


def write(project: str, number: int, suffix: str, data: bytes, *, sync: bool = False) -> None:
    files.write_state(paths.experiment_file(project, number, suffix), data, sync=sync)


def read(project: str, number: int, suffix: str) -> bytes:
    """The content of one of an experiment's files. It is empty if there is no such file."""
    try:
        return paths.experiment_file(project, number, suffix).read_bytes()
    except OSError:
        return b""


def remove(project: str, number: int, suffix: str) -> None:
    with suppress(OSError):
        paths.experiment_file(project, number, suffix).unlink()


def _prune(project: str, closed: int) -> None:
    """Drop what is no longer needed now that experiment `closed` is in the log."""
    remove(project, closed, "cost")
    remove(project, closed, "won")
    remove(project, closed, "sessions")
    remove(project, closed - KEEP_OUTPUT_OF, "prompt.md")
    remove(project, closed - KEEP_OUTPUT_OF, "output.txt")
