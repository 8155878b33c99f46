"""Histograms of one line each, above a shared axis."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from rich.text import Text

from autoresearchd.views import style

_WIDTH = 41  # With the labels, it fits 80 columns.
_LABEL_WIDTH = 22
_BARS = " ▁▂▃▄▅▆▇█"


def histograms(series: Mapping[str, Sequence[float]], word: Callable[[float], str]) -> list[Text]:
    """Draw each series beside its label. `word` writes the axis's ends. If the axis passes 0, that is marked."""
    everything = [value for values in series.values() for value in values]
    low = min(everything)
    high = max(everything)

    def column(value: float) -> int:
        if low == high:
            return 0
        return round((value - low) / (high - low) * (_WIDTH - 1))

    lines = []
    for label, values in series.items():
        bars = _bars(Counter(column(value) for value in values))
        lines.append(style.text(f"  {label:<{_LABEL_WIDTH}}", (bars, "cyan")))

    rule = ["─"] * _WIDTH
    if low < 0 < high:
        rule[column(0)] = "0"
    axis = f"{word(low):>{_LABEL_WIDTH + 1}} {''.join(rule)} {word(high)}"
    return [*lines, style.text((axis, "dim"))]


def _bars(counts: Counter[int]) -> str:
    """The fullest column has the full height, and no value is too rare to be seen."""
    fullest = max(counts.values())
    heights = [math.ceil(counts[column] / fullest * (len(_BARS) - 1)) for column in range(_WIDTH)]
    return "".join(_BARS[height] for height in heights).rstrip()
