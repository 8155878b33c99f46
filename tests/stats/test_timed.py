"""The timed test, log ratios, and what runs alone say of runs together."""

import math
from random import Random

import pytest
from msgspec.structs import replace
from scipy import stats

from autoresearchd.log import deciding
from autoresearchd.log.records import Comparison, Sample
from autoresearchd.stats import alone, timed
from autoresearchd.stats.comparison import Rule
from autoresearchd.stats.leads import anytime_radius, leads_of
from autoresearchd.stats.noise import Noise
from autoresearchd.stats.stopping import until_decided
from autoresearchd.stats.usage import Usage

TIMED = Rule("lower", max_runs=400, by_ratio=True, is_timed=True)
BUSY = Usage(wall=1.0, cpu=0.3, waited=0.0, cores=1.0, parallel=0.0)


def pairs_with(gain, count, spread=0.02, seed=1):
    """Pairs on a machine whose speed varies threefold from one to the next."""
    chance = Random(seed)
    speeds = [chance.uniform(1, 3) for _ in range(count)]
    return [(speed, speed * (1 - gain) * math.exp(chance.gauss(0, spread))) for speed in speeds]


def conclude(pairs, rule=TIMED):
    """Hand over one pair after another and swap when asked, as the paired loop does."""
    for count in range(1, len(pairs) + 1):
        decision = until_decided(pairs[:count], Noise(), rule)
        if decision.outcome == "ahead":
            rule = replace(rule, swapped_at=count)
        elif decision.outcome != "more":
            return decision
    pytest.fail("the pairs ran out before there was a decision")


@pytest.mark.parametrize(
    ("gain", "rule", "outcome"),
    [
        (0.03, TIMED, "better"),
        (0.0, TIMED, "not_better"),
        (-0.5, TIMED, "worse"),
        (0.1, replace(TIMED, min_effect=0.5), "below_min_effect"),
        (0.015, replace(TIMED, max_runs=16), "undecided"),
        (0.0, replace(TIMED, min_effect=0.05, or_equal=True), "no_worse"),
    ],
)
def test_outcomes(gain, rule, outcome):
    assert conclude(pairs_with(gain, 200), rule).outcome == outcome


def test_no_gain_is_kept_before_the_swap():
    assert timed.decide(pairs_with(0.5, 100), TIMED).outcome == "ahead"


def test_a_gain_that_ends_with_the_swap_is_not_kept():
    pairs = pairs_with(0.2, 40) + pairs_with(0, 40, spread=0.005)
    assert timed.decide(pairs, replace(TIMED, swapped_at=40)).outcome == "not_better"


@pytest.mark.parametrize("rule", [TIMED, Rule("lower", by_ratio=True)], ids=["timed", "counted"])
def test_a_large_gain_is_a_ratio(rule):
    low, high = conclude(pairs_with(10 / 11, 13), rule).interval
    assert 0.88 < low < 10 / 11 < high < 0.94


def test_a_rate_that_doubles_gains_all_of_the_base():
    decision = conclude(pairs_with(-1, 20), replace(TIMED, direction="higher"))
    assert (decision.outcome, decision.gain) == ("better", pytest.approx(1, abs=0.05))


def test_readings_below_zero_are_judged_by_their_differences():
    chance = Random(2)
    decision = conclude([(chance.gauss(-100, 1), chance.gauss(-110, 1)) for _ in range(30)])
    assert (decision.outcome, decision.gain) == ("better", pytest.approx(0.1, abs=0.02))


def test_a_rare_disaster_is_not_trimmed_away():
    pairs = pairs_with(0.05, 40)
    pairs[3] = (1.0, 100.0)
    assert until_decided(pairs, Noise(), replace(TIMED, swapped_at=20)).outcome == "more"


def test_a_repeat_has_a_wider_interval():
    first, third = (timed.decide(pairs_with(0.03, 20), replace(TIMED, repeats=n)).interval for n in (0, 2))
    assert third[0] < first[0] < first[1] < third[1]


def test_bounds_for_one_look_are_students():
    pairs = pairs_with(0.1, 7)
    leads = [math.log(base / candidate) for base, candidate in pairs]
    reference = stats.ttest_1samp(leads, 0).confidence_interval(0.98)
    assert leads_of(pairs, "lower").bounds(0.01) == pytest.approx([-math.expm1(-lead) for lead in reference])


@pytest.mark.parametrize("count", [5, 20, 200])
def test_looking_again_and_again_costs_width(count):
    of_one_look = stats.t.isf(0.01, count - 1) / math.sqrt(count)
    assert of_one_look < anytime_radius(count, 0.02) < 4 * of_one_look


@pytest.mark.parametrize(
    ("usage", "obstacle"),
    [
        (BUSY, None),
        (replace(BUSY, waited=0.2), "it sleeps or waits for I/O"),
        (replace(BUSY, cores=2.0, parallel=1.0), "it uses several cores"),
        (replace(BUSY, cpu=0.01), "a run is too brief"),
    ],
)
def test_what_cannot_share_a_core(usage, obstacle):
    assert alone.obstacle([usage] * 3) == obstacle


def test_noisy_runs_alone_deny_only_what_they_can_see():
    assert not alone.contradicts(pairs_with(0, 20, spread=0.3), "lower", gain=0.03)
    assert alone.contradicts(pairs_with(0, 20, spread=0.01), "lower", gain=0.03)


@pytest.mark.parametrize(("sleep", "outcome"), [(0.09, "worse"), (0.02, "better")])
def test_on_a_busy_machine_a_sleep_must_also_pay_on_a_quiet_one(sleep, outcome):
    """The load stretches work threefold, so saving 0.06 s of it seems to pay for either sleep."""
    chance = Random(3)
    samples = []
    for seed in range(20):
        for side, cpu, waited in (("base", 0.3, 0.0), ("candidate", 0.24, sleep)):
            work = cpu * chance.gauss(1, 0.01)
            usage = replace(BUSY, wall=3 * work + waited, cpu=work, waited=waited)
            samples.append(Sample(side=side, seed=seed, value=usage.wall, usage=usage))
    rule = replace(TIMED, swapped_at=10)
    comparison = Comparison(series="metric", base="", tree="", rule=rule, samples=samples, is_timing=True)

    assert until_decided(comparison.pairs(), Noise(), rule).outcome == "better"
    assert deciding.decide(comparison).outcome == outcome
