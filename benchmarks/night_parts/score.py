"""What some nights were worth, by the truth of the patches that they merged."""

from collections import Counter
from dataclasses import dataclass, field

from sensitivity_parts.results import Results

from night_parts.catalogue import Library
from night_parts.patches import Kind
from night_parts.truth import truth_of


@dataclass(frozen=True)
class Score:
    """Each figure is the mean of a library's nights, or the sum of such means over libraries."""

    offered: float = 0  # The sum of the real gains' sizes, each as measured alone on the published library.
    reached: float = 0  # The same, for those on the branch.
    merges: Counter[Kind] = field(default_factory=Counter)
    hours: float = 0

    @property
    def share(self) -> float:
        return self.reached / self.offered

    @property
    def bad_merges(self) -> float:
        return sum(count for kind, count in self.merges.items() if kind is not Kind.GAIN)

    def __add__(self, other: "Score") -> "Score":
        return Score(
            self.offered + other.offered,
            self.reached + other.reached,
            self.merges + other.merges,
            self.hours + other.hours,
        )


def score_of(results: Results, library: Library, rule: str) -> Score | None:
    """Return None if there is no night, or no truth to judge it by."""
    nights = results.find("night", library=library.name, rule=rule)
    truths = {p.name: truth_of(results, library, p.name) for p in library.patches if p.kind is Kind.GAIN}
    if not nights or None in truths.values():
        return None
    if any(truth.gain <= 0 for truth in truths.values()):  # A share of such a sum would mean nothing.
        return None

    reached = 0.0
    merges: Counter[Kind] = Counter()
    for patch in library.patches:
        how_often = sum(patch.name in night["merged"] for night in nights) / len(nights)
        merges[patch.kind] += how_often
        if patch.kind is Kind.GAIN:
            reached += how_often * truths[patch.name].gain
    offered = sum(truth.gain for truth in truths.values())
    hours = sum(night["seconds"] for night in nights) / len(nights) / 3600
    return Score(offered, reached, merges, hours)
