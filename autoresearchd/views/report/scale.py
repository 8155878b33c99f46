"""The vertical axis of a chart: which readings it spans, and at what height each one lies."""

import math
from dataclasses import dataclass

from autoresearchd.views.report.levels import Placed

# The plot's edges. In SVG, y grows downward.
_TOP = 26
_BOTTOM = 212

_MARGIN = 0.45  # Of the winners' range. A loser further off than this is drawn at the edge.
_ROUND_FACTORS = (1, 2, 5, 10)


@dataclass(frozen=True)
class Scale:
    low: float
    high: float

    def y(self, reading: float) -> float:
        """Give the height of a reading. One that is off the scale lies at its edge."""
        # Each is halved first, since the difference of two huge readings may overflow.
        share = (reading / 2 - self.low / 2) / (self.high / 2 - self.low / 2)
        share = min(max(share, 0), 1)
        return round(_BOTTOM - (_BOTTOM - _TOP) * share, 1)

    def ticks(self) -> list[float]:
        """Choose three to six round numbers on the scale."""
        rough_step = self.high / 4 - self.low / 4
        if not 1e-300 < rough_step < 1e300:
            return []
        power = 10.0 ** math.floor(math.log10(rough_step))
        round_steps = [factor * power for factor in _ROUND_FACTORS]
        step = min(round_steps, key=lambda each: abs(each - rough_step))
        first = math.ceil(self.low / step)
        last = math.floor(self.high / step)
        return [multiple * step for multiple in range(first, last + 1)]


def fitted_to(experiments: list[Placed]) -> Scale:
    """Make a scale for the line and every winner, and for the losers that lie near them."""
    winners = [each.value for each in experiments if each.is_win]
    needed = [each.level for each in experiments] + winners
    if not needed:
        return _padded([0.0])
    low = min(needed)
    high = max(needed)
    reach = _MARGIN * (high - low) if winners else abs(needed[0]) / 2
    near = [each.value for each in experiments if low - reach <= each.value <= high + reach]
    return _padded(needed + near)


def _padded(readings: list[float]) -> Scale:
    low = min(readings)
    high = max(readings)
    padding = (high - low) / 12
    if not padding:  # The readings are all the same, and may be 0.
        padding = abs(low) / 20 or 1
    return Scale(low - padding, high + padding)
