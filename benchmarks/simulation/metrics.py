"""The kinds of noise that are simulated."""

from dataclasses import dataclass, replace

from autoresearchd.stats.comparison import Direction, Rule

SIGMA = 0.05


@dataclass(frozen=True)
class Metric:
    """How readings come about.

    Its `repr` seeds the random streams. So a new field, a `Direction` in place of the string, or 0.0 in place of a 0
    below would change every figure a little.
    """

    direction: str = "lower"
    level: float = 100.0
    shift: float = 0.0  # Added to every reading, to put them around or below 0.
    noise: float = 1.0  # New in every run.
    candidate_noise: float = 1.0  # Times the base's.
    seed_noise: float = 0.0  # Decided by the seed.
    reseeds: bool = False  # The candidate makes other use of the seed, so that nothing cancels.
    walk: float = 0.0  # A random step with every run.
    jump: float = 0.0  # A step up or down while the agent edits.
    slow_runs: float = 0.0  # The share of runs that are slower by `delay`.
    delay: float = 6.0  # The mean of an exponential, or the exact amount if `two_speeds`.
    two_speeds: bool = False
    trend: float = 0.0  # Each call is better than the last by this much,
    decay: float = 1.0  # times this for every call so far.
    second_run: float = 0.0  # The second run of a pair is better by this much.
    step: float = 0.0  # Readings are rounded to this, on a grid with a random origin.

    @property
    def default_rule(self) -> Rule:
        return Rule(Direction(self.direction), by_ratio=True)

    def factor(self, cost: float) -> float:
        """Returns the factor by which a reading changes if it gets worse by `cost` σ."""
        if self.direction == Direction.LOWER:
            return 1 + SIGMA * cost
        return 1 - SIGMA * cost


NORMAL = Metric()
CONSTANT = Metric(noise=0)
DRIFT = Metric(walk=0.3, jump=2)
SPIKES = Metric(slow_runs=0.1)
NOISY_CANDIDATE = Metric(candidate_noise=5)
SEEDED = Metric(noise=0, seed_noise=1)
TWO_SPEEDS = Metric(noise=0.02, slow_runs=0.5, two_speeds=True)

# Readings that might pass a change that does nothing for a gain.
HARD_CASES = {
    "Normal": NORMAL,
    "Drift": DRIFT,
    "Spikes": SPIKES,
    "Candidate 5 times as noisy": NOISY_CANDIDATE,
    "Rounded to 0.5σ": Metric(step=0.5),
    "Rounded to 1σ": Metric(step=1),
    "Rounded to 2σ": Metric(step=2),
    "Rounded to 4σ": Metric(step=4),
    "Rounded to 8σ": Metric(step=8),
    "Two values, the worse in 50% of runs": replace(TWO_SPEEDS, noise=0),
    "Two values, the worse in 80% of runs": replace(TWO_SPEEDS, noise=0, slow_runs=0.8),
    "Two speeds, with a little jitter": TWO_SPEEDS,
    "Every call 0.5σ faster": Metric(trend=0.5),
    "Every call faster, no other noise": Metric(noise=0, trend=0.2),
    "Warming up: 4σ faster, then 0.7 of that, …": Metric(trend=4, decay=0.7),
    "Second run of a pair 3σ faster": Metric(second_run=3),
    "Only the seed changes": replace(SEEDED, reseeds=True),
    "Higher is better, with spikes": replace(SPIKES, direction="higher"),
    "Readings around 0": Metric(shift=-100),
    "Readings around −1e300": Metric(level=1e299, shift=-1.1e300),
}
