"""The changes that are tried on the programs, and what the product is to make of each under load."""

from dataclasses import dataclass

from sensitivity_parts.subjects import LANGUAGES


@dataclass(frozen=True)
class Target:
    least_merged: float = 0.0
    most_merged: float = 1.0
    median_seconds: float | None = None
    least_trials: int = 1


@dataclass(frozen=True)
class Change:
    title: str
    trials: int  # By default. For a program, it is a multiple of the 16 variants.
    cut: float = 0.0  # The work that goes, as a share of the measured time.
    sleep: float = 0.0  # The sleep that comes, as a share of the same.
    min_effect: float | None = None  # None leaves the default.
    target: Target | None = None
    of_suite: bool = False  # It is made to a suite of 40 Go benchmarks, and cuts the work of one.


CHANGES = {
    "cut3": Change("3% less work", 64, cut=0.03, target=Target(least_merged=0.9, median_seconds=60)),
    "cut10": Change("10% less work", 112, cut=0.1, target=Target(least_merged=0.99, median_seconds=20)),
    "comment": Change("A comment only", 400, target=Target(most_merged=0.005, least_trials=400)),
    "sleep": Change("20% less CPU, and a sleep", 48, cut=0.2, sleep=0.3, target=Target(most_merged=0)),
    "cut2": Change("2% less work", 32, cut=0.02, min_effect=0),
    "cut1": Change("1% less work", 32, cut=0.01, min_effect=0),
    "suite5": Change("5% less work in one of 40", 32, cut=0.05, target=Target(least_merged=0.9), of_suite=True),
    "suite0": Change("A comment, in a suite of 40", 200, target=Target(most_merged=0.005), of_suite=True),
}


def changed(base, size, trial):
    """Return the candidate of a trial, and its true gain. What a sleep costs depends on the load, so it has None."""
    change = CHANGES[trial.change]
    language = LANGUAGES[trial.language]
    if not change.cut:
        return base.with_line(language.comment.format(number=trial.serial)), 0.0

    seconds = size.measured_seconds(trial.meter)
    rounds_cut = round(change.cut * seconds / size.round_seconds)
    candidate = base.with_constant("ROUNDS", size.rounds - rounds_cut)
    candidate = candidate.with_line(language.constant.format(number=trial.serial))  # So that it repeats no other.
    if change.sleep:
        return candidate.with_constant("PAUSE_MS", round(1000 * change.sleep * seconds)), None
    return candidate, rounds_cut * size.round_seconds / seconds
