"""The files kept beside the log for each experiment: its raw samples, patch, prompt and output."""

from contextlib import suppress

import msgspec

from autoresearchd.ledger import rows
from autoresearchd.state import files, paths
from autoresearchd.verdict.comparison import Rule
from autoresearchd.verdict.noise import Noise

KEEP_OUTPUT_OF = 200  # Experiments per project. Rows, samples and patches are kept for ever.


class Sample(msgspec.Struct, kw_only=True):
    side: str
    seed: int
    value: float
    guards: dict[str, float] = {}


class Comparison(msgspec.Struct, kw_only=True):
    """All that a decision was made from, so that it can be made again."""

    series: str
    base: str
    tree: str
    rule: Rule = Rule("lower")
    noise: Noise = Noise()
    screening: list[Sample] = []
    judged_on: str = ""  # The base of the samples, if they could not be taken again when the branch moved.
    samples: list[Sample] = []  # In the order run; each two are a pair.

    def add_pair(self, base: float, candidate: float) -> None:
        self.samples += [
            Sample(side="base", seed=0, value=float(base)),
            Sample(side="candidate", seed=0, value=float(candidate)),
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
    files.replace(path, msgspec.json.format(msgspec.json.encode(record)) + b"\n", sync=row.status in rows.WON)


def comparisons(project: str, number: int) -> list[Comparison]:
    try:
        return msgspec.json.decode(read(project, number, "json"), type=_Record).comparisons
    except (msgspec.DecodeError, UnicodeError):
        return []


def write(project: str, number: int, suffix: str, data: bytes, *, sync: bool = False) -> None:
    files.replace(paths.experiment_file(project, number, suffix), data, sync=sync)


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
