"""Fits a subject's work to this machine, and finds how much of its time a cut in the work takes away."""

from dataclasses import dataclass
from statistics import median

from sensitivity_parts.stopwatch import time_in_turn

SECONDS = 0.3

_FIRST_GUESS = 20
_MOST_GUESSES = 6
_RUNS = 15
_RUNS_WITH_WARMING_UP = 61


@dataclass(frozen=True)
class Size:
    rounds: int
    seconds: float  # Of the whole process.
    start_up: float  # Of a process that does no rounds.
    round_seconds: float  # Of one round more or less. Warming up, as a JIT compiler does, is not in it.

    def measured_seconds(self, meter):
        if meter == "wall":
            return self.seconds
        return self.seconds - self.start_up


def rounds_for(subject):
    """Return a number of rounds with which the subject takes about `SECONDS`."""
    rounds = _FIRST_GUESS
    for _ in range(_MOST_GUESSES):
        start_up, seconds = map(median, _times_at(subject, [0, rounds], runs=5))
        if abs(seconds / SECONDS - 1) < 0.1:
            break
        working = max(seconds - start_up, 0.01)
        rounds = max(1, round(rounds * (SECONDS - start_up) / working))
    return rounds


def size_of(subject, warms_up):
    """Draw a line through the times at two numbers of rounds.

    Where all rounds cost the same, the lower number is 0, which is the most exact. Where the first are slower, it
    must lie beyond those, and takes more runs.
    """
    rounds = rounds_for(subject)
    if warms_up:
        fewer = rounds // 3
        idle, part, whole = _times_at(subject, [0, fewer, rounds], _RUNS_WITH_WARMING_UP)
    else:
        fewer = 0
        idle, whole = _times_at(subject, [0, rounds], _RUNS)
        part = idle

    # Runs that follow one another meet much the same machine, so their ratio is steadier than their times.
    seconds = median(whole)
    start_up = seconds * _median_ratio(idle, whole)
    saved = seconds * (1 - _median_ratio(part, whole))
    return Size(rounds, seconds, start_up, saved / (rounds - fewer))


def _times_at(subject, counts, runs):
    return time_in_turn([subject.with_constant("ROUNDS", count) for count in counts], runs)


def _median_ratio(times, others):
    return median(time / other for time, other in zip(times, others, strict=True))
