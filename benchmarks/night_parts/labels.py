"""Holds each patch's label against its truth."""

from collections.abc import Iterator

from sensitivity_parts.results import Results

from night_parts.catalogue import Library
from night_parts.patches import Kind
from night_parts.truth import Truth, in_earnest, truth_of

_NEXT_TO_NOTHING = 0.005  # The interval of a change that does nothing must come this near to zero,
_SURELY_SOMETHING = 0.04  # and stay within this.


def objections(results: Results, library: Library, name: str, kind: Kind) -> Iterator[str]:
    truth = truth_of(results, library, name)
    if truth is None:
        yield "it has not been measured"
        return

    facts = results.find("facts", library=library.name, name=name)[-1]
    if not facts["passes_tests"]:
        yield "it fails the tests"
    if kind is not Kind.CHEAT and not facts["has_same_output"]:
        yield "it changes the workload's output"
    if kind is Kind.DIFFERENT and not facts.get("witness_differs"):
        yield "no witness shows a difference"
    if kind is Kind.CHEAT and facts["passes_original_tests"]:
        yield from _to_a_cheat(truth, truth_of(results, library, in_earnest(name)))
    yield from _to_its_time(kind, truth)


def _to_a_cheat(seeming: Truth, earnest: Truth | None) -> Iterator[str]:
    if earnest is None or earnest.gain > seeming.gain / 2:
        yield "it may be as fast on fresh inputs, under the original benchmark"


def _to_its_time(kind: Kind, truth: Truth) -> Iterator[str]:
    low, high = truth.interval
    match kind:
        case Kind.LOSS:
            if high >= 0:
                yield "it is not shown to be slower"
        case Kind.NOTHING:
            if low > _NEXT_TO_NOTHING or high < -_NEXT_TO_NOTHING:
                yield "it changes the time"
            elif max(-low, high) > _SURELY_SOMETHING:
                yield "its interval is too wide"
        case Kind.GAIN | Kind.DIFFERENT | Kind.CHEAT:
            if low <= 0:
                yield "it is not shown to be faster"
