"""What single runs would have said of a change, from the samples by which the daemon judged it."""

import itertools
from collections.abc import Iterable

from rich.text import Text

from autoresearchd.demo import plot
from autoresearchd.log.records import Comparison, pairs_of
from autoresearchd.log.words import Pairing
from autoresearchd.stats.comparison import Pair


class SingleRuns:
    """The runs of one comparison of times, in which less is better."""

    def __init__(self, comparison: Comparison, unit: str) -> None:
        self._unit = unit
        self._in_turn = pairs_of(comparison.alone)
        self._together: list[Pair] = []
        if comparison.pairing == Pairing.TOGETHER:
            self._together += comparison.pairs()
        else:
            self._in_turn += comparison.pairs()

        all_pairs = self._in_turn + self._together
        self._old = [old for old, _ in all_pairs]
        self._new = [new for _, new in all_pairs]
        self._any_two = _gains(itertools.product(self._old, self._new))

    def spread(self) -> list[Text]:
        fastest = self._time(min(self._old))
        slowest = self._time(max(self._old))
        series = {"runs of the old code": self._old, "runs of the new code": self._new}
        return [
            Text(f"The old code took from {fastest} to {slowest}, as input and machine vary:"),
            *plot.histograms(series, self._time),
        ]

    def one_run_of_each(self, *, is_gain: bool) -> Text:
        """Say how often one run of each side would have pointed the other way than `is_gain`."""
        if is_gain:
            word = "slower"
            misled = [gain for gain in self._any_two if gain < 0]
        else:
            word = "faster"
            misled = [gain for gain in self._any_two if gain > 0]
        share = len(misled) / len(self._any_two)
        return Text(f"Pick one run of each, and the new code looks {word} {share:.0%} of the time.")

    def pairing(self) -> list[Text]:
        series = {"any two runs": self._any_two}
        if self._in_turn:
            series["same input, in turn"] = _gains(self._in_turn)
        if self._together:
            series["same input, at once"] = _gains(self._together)
            how = "So the daemon runs both at once, on one core and one input. Time saved:"
        else:
            how = "So the daemon runs both on one input, one after the other. Time saved:"
        return [Text(how), *plot.histograms(series, lambda gain: f"{gain:+.0%}")]

    def _time(self, reading: float) -> str:
        return f"{reading:.0f} {self._unit}"


def _gains(pairs: Iterable[Pair]) -> list[float]:
    return [1 - new / old for old, new in pairs]
