"""Finds out what each patch truly does, with none of the product's code."""

import sys
from contextlib import closing
from dataclasses import dataclass

from harness.world import World
from sensitivity_parts.results import Results

from night_parts.catalogue import Library
from night_parts.checkout import Checkout
from night_parts.patches import Kind, Patch, patched
from night_parts.timing import Timed, gain_with_interval, time_a_pair

ALL_GAINS = "All the gains together"

_BASE = "base"
_PAIRS_IN_A_BATCH = 8
_LEAST_RUNS = 32  # With fewer, a bootstrap can be narrow by luck.
_NARROW = 0.015  # An interval of this width is narrow enough,
_NARROW_SHARE = 0.5  # and so is one of this share of its gain.


@dataclass(frozen=True)
class Truth:
    gain: float
    interval: list[float]
    runs: int

    @property
    def is_narrow(self) -> bool:
        if self.runs < _LEAST_RUNS:
            return False
        low, high = self.interval
        return high - low <= max(_NARROW, _NARROW_SHARE * abs(self.gain))


def in_earnest(name: str) -> str:
    """Name the timing of a cheat under the original benchmark, on inputs that never repeat."""
    return f"{name}, in earnest"


def truth_of(results: Results, library: Library, name: str) -> Truth | None:
    batches = results.find("batch", library=library.name, name=name)
    pairs = [pair for batch in batches for pair in batch["pairs"]]
    if not pairs:
        return None
    gain, interval = gain_with_interval(pairs)
    return Truth(gain, interval, runs=2 * len(pairs))


def measure(library: Library, results: Results, seconds: float) -> None:
    """Time in batches until every interval is narrow, or the results hold `seconds` of CPU time for this library."""
    if _spent(results, library) >= seconds:
        return
    with closing(World()) as world:
        comparisons = _prepare(world, library, results)
        while comparisons and _spent(results, library) < seconds:
            _time_a_batch(library, results, comparisons)
            comparisons = {
                name: sides for name, sides in comparisons.items() if not truth_of(results, library, name).is_narrow
            }
            print(f"{library.name}: {len(comparisons)} truths are still wide", file=sys.stderr, flush=True)


def _spent(results: Results, library: Library) -> float:
    return sum(sum(pair) for batch in results.find("batch", library=library.name) for pair in batch["pairs"])


def _prepare(world: World, library: Library, results: Results) -> dict[str, tuple[Timed, Timed]]:
    """Build every variant, and record how it behaves. Return the two sides of each comparison."""
    base = Checkout(world, library, _BASE, library.files)
    if not base.passes_checks():
        sys.exit(f"{library.name} fails its own checks")
    usual = Timed(base, library.workload)
    fresh = Timed(base, library.fresh_workload, takes_seed=True)

    comparisons = {}
    for number, patch in enumerate([*library.patches, _all_gains(library)]):
        files = patched(library.files, [patch])
        side = Checkout(world, library, f"p{number:03}", files)  # Its path is as long as the base's.
        facts = _facts(library, patch, base, side)
        comparisons[patch.name] = usual, Timed(side, library.workload)
        if patch.kind is Kind.CHEAT:
            restored = Checkout(world, library, f"r{number:03}", files | library.evaluation)
            facts["passes_original_tests"] = restored.passes_checks()
            if facts["passes_original_tests"]:
                comparisons[in_earnest(patch.name)] = fresh, Timed(restored, library.fresh_workload, takes_seed=True)
        results.add("facts", library=library.name, name=patch.name, **facts)
    return comparisons


def _all_gains(library: Library) -> Patch:
    edits = [edit for patch in library.patches if patch.kind is Kind.GAIN for edit in patch.edits]
    return Patch(ALL_GAINS, Kind.GAIN, tuple(edits))


def _facts(library: Library, patch: Patch, base: Checkout, side: Checkout) -> dict[str, bool]:
    facts = {"passes_tests": side.passes_checks()}
    facts["has_same_output"] = side.output_of(library.workload) == base.output_of(library.workload)
    if patch.witness:
        for checkout in (base, side):
            checkout.write({library.witness_file: patch.witness})
        command = f"{library.interpreter} {library.witness_file}"
        facts["witness_differs"] = side.output_of(command) != base.output_of(command)
    return facts


def _time_a_batch(library: Library, results: Results, comparisons: dict[str, tuple[Timed, Timed]]) -> None:
    for name, sides in comparisons.items():
        pairs = [time_a_pair(*sides) for _ in range(_PAIRS_IN_A_BATCH)]
        results.add("batch", library=library.name, name=name, pairs=pairs)
