"""The files kept beside the log for each experiment: its raw samples, patch, prompt and output."""

from contextlib import suppress

import msgspec

from autoresearchd.base import files, paths
from autoresearchd.log import rows
from autoresearchd.log.words import Series, Side
from autoresearchd.stats.comparison import Direction, Rule
from autoresearchd.stats.noise import Noise

KEEP_OUTPUT_OF = 200  # Experiments per project. Rows, samples and patches are kept for ever.


class Sample(msgspec.Struct, kw_only=True):
    side: Side
    seed: int
    value: float
    guards: dict[str, float] = {}


class Comparison(msgspec.Struct, kw_only=True):
    """All that a decision was made from, so that it can be made again."""

    series: Series
    base: str
    tree: str
    rule: Rule = Rule(Direction.LOWER)
    noise: Noise = Noise()
    screening: list[Sample] = []
    judged_on: str = ""  # The base of the samples, if they could not be taken again when the branch moved.
    samples: list[Sample] = []  # In the order run; each two are a pair.

    def add_pair(self, base: float, candidate: float) -> None:
        self.samples += [
            Sample(side=Side.BASE, seed=0, value=float(base)),
            Sample(side=Side.CANDIDATE, seed=0, value=float(candidate)),
        ]

    def pairs(self, guard: str | None = None) -> list[tuple[float, float]]:
        base, candidate = (
            [sample.guards[guard] if guard else sample.value for sample in self.samples if sample.side == side]
            for side in ("base", "candidate")
        )
        return list(zip(base, candidate, strict=False))


class _Record(msgspec.Struct):
    comparisons: list[Comparison] = []


def save(row: rows.Outcome, comparisons: list[Comparison]) -> None:
    """Write NNNN.json. A winner's is synced, since it is the evidence for a merge."""
    record = msgspec.to_builtins(rows.Experiment.of(row, time=row.time)) | {"comparisons": comparisons}
    path = paths.experiment_file(row.project, row.id, "json")
    files.write_state(path, msgspec.json.format(msgspec.json.encode(record)) + b"\n", sync=row.status in rows.WON)


def comparisons(project: str, number: int) -> list[Comparison]:
    try:
        return msgspec.json.decode(read(project, number, "json"), type=_Record).comparisons
    except (msgspec.DecodeError, UnicodeError):
        return []


def write(project: str, number: int, suffix: str, data: bytes, *, sync: bool = False) -> None:
    files.write_state(paths.experiment_file(project, number, suffix), data, sync=sync)


def read(project: str, number: int, suffix: str) -> bytes:
    try:
        return paths.experiment_file(project, number, suffix).read_bytes()
    except OSError:
        return b""


def prune(project: str, closed: int) -> None:
    """Drop what is no longer needed now that experiment `closed` is in the log."""
    old = closed - KEEP_OUTPUT_OF
    for number, suffix in ((closed, "cost"), (old, "prompt.md"), (old, "output.txt")):
        with suppress(OSError):
            paths.experiment_file(project, number, suffix).unlink()
