"""Holds the new rule's trials against the targets."""

from dataclasses import dataclass
from itertools import product

from scipy.stats import binom

from sensitivity_parts.changes import CHANGES, Target
from sensitivity_parts.results import measured, median_seconds, merged
from sensitivity_parts.tables import share

_CLAIMED_COVERAGE = 0.98
_SIGNIFICANCE = 0.01
_CLEAR_GAIN = 0.03


@dataclass(frozen=True)
class Check:
    what: str
    target: str
    seen: str
    is_met: bool


def checks(results, conditions, changes):
    for name in changes:
        change = CHANGES[name]
        for condition in conditions:
            records = results.find("trial", rule="new", condition=condition, change=name)
            what = f"{change.title}, {condition}"
            if condition == "load" and change.target is not None:
                yield from _against_target(what, change.target, records)
            if with_truth(records):
                yield _coverage(what, with_truth(records))


def checks_of_releases(results, conditions, packages):
    """A release that is surely slower is never merged, and one that is clearly faster nearly always."""
    for package, condition in product(packages, conditions):
        records = results.find("trial", rule="new", condition=condition, change=package)
        if not records:
            continue
        low, high = results.find("truth", name=package)[0]["value"]["interval"]
        if high < 0:
            yield from _against_target(f"{package}, {condition}", Target(most_merged=0), records)
        elif low >= _CLEAR_GAIN:
            yield from _against_target(f"{package}, {condition}", Target(least_merged=0.9), records)


def with_truth(records):
    """Return the trials that have both an interval and a truth for it to hold."""
    return [record for record in records if record["interval"] and record["truth"] is not None]


def covering(records):
    return [record for record in records if record["interval"][0] <= record["truth"] <= record["interval"][1]]


def _against_target(what, target, records):
    """A trial that ended before it was measured counts against a gain, and never in favour of safety."""
    valid = measured(records)
    if len(valid) < target.least_trials:
        yield Check(f"{what}: trials measured", f"at least {target.least_trials}", str(len(valid)), False)
    if not valid:
        return

    winners = merged(records)
    if target.least_merged > 0:
        is_met = len(winners) / len(records) >= target.least_merged
        yield Check(f"{what}: merged", f"at least {target.least_merged:.0%}", share(winners, records), is_met)
    if target.most_merged < 1:
        is_met = len(winners) / len(valid) <= target.most_merged
        yield Check(f"{what}: merged", f"at most {target.most_merged:.1%}", share(winners, valid), is_met)
    if target.median_seconds is not None:
        seconds = median_seconds(valid)
        is_met = seconds < target.median_seconds
        yield Check(f"{what}: median time", f"under {target.median_seconds} s", f"{seconds:.1f} s", is_met)


def _coverage(what, records):
    covered = covering(records)
    chance_of_so_few = binom.cdf(len(covered), len(records), _CLAIMED_COVERAGE)
    target = f"not below {_CLAIMED_COVERAGE:.0%}, by a binomial test at {_SIGNIFICANCE:.0%}"
    is_met = chance_of_so_few >= _SIGNIFICANCE
    return Check(f"{what}: interval holds the truth", target, share(covered, records), is_met)
