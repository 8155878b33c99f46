"""The first look at a slow metric: one run of the candidate, against the base's readings so far."""

from collections.abc import Sequence
from statistics import median

from autoresearchd.stats.comparison import Decision, Outcome, Rule, advantage, fraction, unit_of
from autoresearchd.stats.noise import Noise

RECENT = 3  # So many base readings count. Older ones may come from a machine in another state.
LONGEST_WAIT = 4  # At most so many experiments lie between two base readings.
WAIT_PER_READING = 2  # Up to that limit, each base reading puts the next one off by so many more experiments.


def screen(reading: float, base_readings: Sequence[float], noise: Noise, rule: Rule) -> Decision:
    """Answers `MORE` if the candidate deserves fresh pairs. Take `reading` with the seed of the last base reading."""
    if not base_readings:
        return Decision(Outcome.MORE, before=reading, after=reading, gain=None, interval=None, runs=1)
    recent = base_readings[-RECENT:]
    unit = unit_of([reading, *recent])
    before = median(base / unit for base in recent) * unit

    lead = advantage((before, reading), rule.direction, unit)
    gain = fraction(lead, before / unit)
    if _seed_may_decide(noise):  # Only the last base reading had this seed, so beating that one is enough.
        lead_on_last = advantage((recent[-1], reading), rule.direction, unit)
        gain = max(gain, fraction(lead_on_last, before / unit))
    return _decision(before, reading, gain, noise, rule)


def needs_base_run(base_readings: Sequence[float], experiments_since_base_run: int) -> bool:
    """Tells whether the base is due to be read again.

    A lone reading may be luck, so the second comes soon. Later ones only follow the machine's drift.
    """
    if not base_readings:
        return True
    wait = min(WAIT_PER_READING * len(base_readings), LONGEST_WAIT)
    return experiments_since_base_run >= wait


def _seed_may_decide(noise: Noise) -> bool:
    """Noise was seen to cancel within pairs, or there have been no pairs that could show it."""
    return noise.shared or noise.paired is None


def _decision(before: float, reading: float, gain: float, noise: Noise, rule: Rule) -> Decision:
    reach = 0.0 if noise.constant else noise.reach(1)
    if _deserves_pairs(gain, noise, rule):
        outcome = Outcome.MORE
    elif reach is not None and gain < -reach:
        outcome = Outcome.WORSE
    else:
        outcome = Outcome.NOT_BETTER

    if before == 0:
        return Decision(outcome, before, reading, gain=None, interval=None, runs=1)
    if reach is None:
        return Decision(outcome, before, reading, gain, interval=None, runs=1)
    return Decision(outcome, before, reading, gain, interval=(gain - reach, gain + reach), runs=1)


def _deserves_pairs(gain: float, noise: Noise, rule: Rule) -> bool:
    if not rule.or_equal:
        return gain > 0
    if noise.constant:
        return gain >= 0
    return gain >= -rule.margin
