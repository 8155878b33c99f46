"""The first look at a slow metric: one run of the candidate, against the base's readings so far."""

from collections.abc import Sequence
from statistics import median

from autoresearchd.stats.comparison import Decision, Outcome, Rule, advantage, fraction, unit_of
from autoresearchd.stats.noise import Noise

RECENT = 3  # Base readings that count. Older ones may come from a machine in another state.
LONGEST_WAIT = 4  # Experiments between two base readings, at most.


def needs_base_run(base_readings: Sequence[float], experiments_since_base_run: int) -> bool:
    """A lone reading may be luck, so the second comes soon. Later ones only follow the machine's drift."""
    return not base_readings or experiments_since_base_run >= min(2 * len(base_readings), LONGEST_WAIT)


def screen(reading: float, base_readings: Sequence[float], noise: Noise, rule: Rule) -> Decision:
    """Answers "more" if the candidate deserves fresh pairs. Take `reading` with the seed of the last base reading."""
    if not base_readings:
        return Decision(Outcome.MORE, reading, reading, None, None, 1)
    recent = base_readings[-RECENT:]
    unit = unit_of([reading, *recent])
    before = median(base / unit for base in recent) * unit
    gain = fraction(advantage((before, reading), rule.direction, unit), before / unit)
    if noise.shared or noise.paired is None:  # The seed may decide the reading, and only the last one had this seed.
        gain = max(gain, fraction(advantage((recent[-1], reading), rule.direction, unit), before / unit))
    reach = 0.0 if noise.constant else noise.reach(1)
    outcome: Outcome = Outcome.NOT_BETTER
    if gain > 0 or (rule.or_equal and gain >= (0 if noise.constant else -rule.margin)):
        outcome = Outcome.MORE
    elif reach is not None and gain < -reach:
        outcome = Outcome.WORSE
    interval = (gain - reach, gain + reach) if before and reach is not None else None
    return Decision(outcome, before, reading, gain if before else None, interval, 1)
