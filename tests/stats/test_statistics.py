"""The statistics: their reference values and their edge cases."""

import json
import math
from itertools import islice
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import asdict, replace
from scipy import stats

from autoresearchd.stats.comparison import Rule
from autoresearchd.stats.noise import Noise, Readings, detectable_gain, learn_noise
from autoresearchd.stats.screen import needs_base_run, screen
from autoresearchd.stats.sequential import decide, median_loss, pair_order
from autoresearchd.stats.student import critical_value, upper_tail

LOWER = Rule("lower")
SIMPLER = Rule("lower", or_equal=True)
UNKNOWN = learn_noise([])
CONSTANT = learn_noise([Readings("a", (7, 7, 7), (7, 7, 7), same=True)])
ONE_PERCENT = Noise(relative=0.01, paired=0.014, degrees=20)
BASE = [100.3, 99.1, 101.2, 98.7, 100.9, 99.6, 100.1, 101.5, 98.9, 100.4, 99.8, 100.7, 99.3]
ALIKE = [99.4, 100.6, 99.9, 100.2, 99.0, 101.1, 100.8, 99.5, 100.0, 99.2, 101.3, 98.8, 100.5]


def shifted(change):
    """Returns 13 pairs with about 1% of noise, whose candidate differs from the base by `change`."""
    return [(base, candidate + change) for base, candidate in zip(BASE, ALIKE, strict=True)]


def conclude(pairs, noise=UNKNOWN, rule=LOWER):
    """Hands over one pair after another, as the daemon does, and returns the first decision that is final."""
    for count in range(1, len(pairs) + 1):
        decision = decide(pairs[:count], noise, rule)
        if decision.outcome != "more":
            return decision
    pytest.fail("the pairs ran out before there was a decision")


@pytest.mark.parametrize("degrees", [1, 2, 3, 4, 7, 12, 99, 500])
def test_student_matches_scipy(degrees):
    for t in (-3, 0, 0.4, 2.5, 9):
        assert upper_tail(t, degrees) == pytest.approx(stats.t.sf(t, degrees), abs=1e-12)
    for tail in (0.2, 0.01, 1e-4):
        assert critical_value(tail, degrees) == pytest.approx(stats.t.isf(tail, degrees), rel=1e-7)


def test_with_shared_noise_the_interval_is_the_paired_one():
    base = [100, 120, 80, 140, 60]
    candidate = [94, 115.5, 76.25, 133, 55.5]
    low, high = stats.ttest_rel(base, candidate).confidence_interval(1 - 2 * LOWER.level)
    base_size = sum(base) / len(base)
    interval = decide(list(zip(base, candidate, strict=True)), UNKNOWN, LOWER).interval
    assert interval == pytest.approx((low / base_size, high / base_size))


def test_with_a_spike_the_interval_is_yuens():
    pairs = shifted(-5)[:10]
    pairs[3] = (pairs[3][0], 130.0)
    reference = stats.ttest_ind(*zip(*pairs, strict=True), equal_var=False, trim=0.2)
    decision = decide(pairs, UNKNOWN, LOWER)
    error = (decision.before - decision.after) / reference.statistic
    reach = stats.t.isf(LOWER.level, int(reference.df)) * error / decision.before
    assert decision.outcome == "better"
    assert decision.interval == pytest.approx((decision.gain - reach, decision.gain + reach))


@pytest.mark.parametrize(
    ("change", "rule", "outcome", "runs"),
    [
        (-20, LOWER, "better", 8),
        (20, LOWER, "worse", 4),
        (20, Rule("higher"), "better", 8),
        (-20, Rule("lower", min_effect=0.3), "below_min_effect", 8),
        (-20, Rule("lower", min_effect=0.3, or_equal=True), "no_worse", 8),
        (-20, SIMPLER, "better", 8),
        (20, SIMPLER, "worse", 4),
        (0, LOWER, "not_better", 4),
        (-50, Rule("lower", max_runs=7), "better", 6),
    ],
)
def test_outcomes(change, rule, outcome, runs):
    decision = conclude(shifted(change), ONE_PERCENT, rule)
    assert (decision.outcome, decision.runs) == (outcome, runs)


def test_one_spike_is_not_called_worse():
    assert conclude([(100.0, 140.0), *shifted(0)], ONE_PERCENT).outcome == "not_better"


def test_trimming_does_not_hide_a_disaster():
    pairs = shifted(-5)[:10]
    pairs[3] = (pairs[3][0], 900.0)
    assert decide(pairs, UNKNOWN, LOWER).outcome != "better"


@pytest.mark.parametrize(
    ("pair", "rule", "outcome", "runs"),
    [
        ((1.0, 1 - 1e-9), LOWER, "better", 4),
        ((1e15, 1e15 - 1), LOWER, "better", 4),
        ((0.1 + 0.2, 0.3), LOWER, "not_better", 2),
        ((0.3, 0.1 + 0.2), SIMPLER, "no_worse", 4),
        ((1000.0, 1001.0), SIMPLER, "worse", 2),
        ((0.0, -1.0), Rule("lower", min_effect=0.5), "better", 4),
        ((-10.0, -9.0), Rule("higher"), "better", 4),
        ((1.0, 0.9), Rule("lower", min_effect=0.1), "better", 4),
        ((1000.0, 999.0), Rule("lower", min_effect=0.01), "below_min_effect", 4),
    ],
)
def test_constant_metric(pair, rule, outcome, runs):
    decision = conclude([pair] * 2, CONSTANT, rule)
    assert (decision.outcome, decision.runs) == (outcome, runs)


def test_a_constant_that_varies_loses_its_shortcut():
    assert decide([(7, 5), (7, 6)], CONSTANT, LOWER).outcome == "more"
    assert decide([(7, 5), (8, 5)], CONSTANT, LOWER).outcome == "more"


def test_a_constant_not_known_as_one_takes_longer_but_wins():
    decision = conclude([(7.0, 6.0)] * 13)
    assert decision.outcome == "better"
    assert decision.runs > 8


def test_ties_do_not_prove_a_noisy_metric_equal():
    coarse = Noise(relative=0.05, paired=0.07, degrees=10)
    assert conclude([(10.0, 10.0)] * 13, coarse, SIMPLER).outcome == "not_better"


def test_a_small_loss_in_every_pair_is_not_equal():
    assert conclude([(base, base + 0.01) for base in BASE], UNKNOWN, SIMPLER).outcome in ("worse", "not_better")
    assert conclude([(base, base) for base in BASE], UNKNOWN, SIMPLER).outcome == "no_worse"


def test_a_steady_gain_outlives_a_noisy_history():
    pairs = [(base, base * 0.997) for base in BASE]
    assert conclude(pairs, Noise(relative=0.05, paired=0.07, degrees=30)).outcome == "better"


def test_a_base_of_zero_has_no_fractions():
    decision = decide([(0.0, 1.0)] * 2, CONSTANT, LOWER)
    assert (decision.outcome, decision.gain, decision.interval) == ("worse", None, None)


def test_each_second_pair_mirrors_the_one_before():
    order = list(islice(pair_order(Random(1)), 400))
    assert order[1::2] == [not first for first in order[::2]]
    assert 70 < sum(order[::2]) < 130


def test_regression():
    assert median_loss([(100, 104), (100, 900), (100, 104)], "lower") == pytest.approx(0.04)
    assert median_loss([(-100, -96)], "higher") == pytest.approx(-0.04)
    assert median_loss([(0, 0)], "lower") == 0
    assert 1e6 < median_loss([(0, 1)], "lower") < math.inf


def test_constant_needs_six_readings_and_no_variation():
    single = Readings("a", (7,), ())
    assert CONSTANT.constant
    assert not learn_noise([single] * 5).constant
    assert learn_noise([single] * 6 + [Readings("a", (7, 7), (5, 5)), Readings("b", (5,), (9,))]).constant
    assert not learn_noise([single] * 6 + [Readings("a", (7, 7), (5, 6))]).constant
    assert not learn_noise([single] * 6 + [Readings("a", (8,), ())]).constant


def test_noise_is_relative_and_ignores_true_effects():
    rng = Random(3)

    def side(level):
        return tuple(level * rng.gauss(1, 0.05) for _ in range(10))

    history = []
    for wins in range(40):
        level = 0.8**wins
        base = side(level)
        candidate = side(level * rng.uniform(0.9, 1.1))
        history.append(Readings(str(wins), base, candidate))
    noise = learn_noise(history)
    assert noise.relative == pytest.approx(0.05, rel=0.12)
    assert noise.paired == pytest.approx(0.05 * math.sqrt(2), rel=0.12)
    assert not noise.shared
    assert Noise(**json.loads(json.dumps(asdict(noise)))) == noise


def test_noise_that_the_seed_decides_cancels():
    noise = learn_noise([Readings("a", (95, 104, 99), (95, 104, 99), same=True)])
    assert (noise.shared, noise.constant, noise.paired) == (True, False, 0)
    assert noise.relative > 0.01


def test_detectable_gain():
    assert detectable_gain(UNKNOWN, LOWER) is None
    assert detectable_gain(CONSTANT, LOWER) == 0
    assert detectable_gain(ONE_PERCENT, Rule("lower", max_runs=100)) < detectable_gain(ONE_PERCENT, LOWER)
    assert detectable_gain(ONE_PERCENT, Rule("lower", min_effect=0.1)) > 0.1


def test_screen():
    outcomes = [screen(reading, [100, 101, 99], ONE_PERCENT, LOWER).outcome for reading in (99.5, 100, 101, 120)]
    assert outcomes == ["more", "not_better", "not_better", "worse"]
    assert screen(100.5, [100], ONE_PERCENT, SIMPLER).outcome == "more"
    assert screen(100.5, [100], CONSTANT, SIMPLER).outcome == "worse"
    assert screen(101, [100], UNKNOWN, Rule("higher")).outcome == "more"
    assert screen(109.9, [90, 100, 110], replace(ONE_PERCENT, shared=True), LOWER).outcome == "more"


def test_base_runs_thin_out():
    assert needs_base_run([], 0)
    assert not needs_base_run([1.0], 0)
    assert needs_base_run([1.0], 2)
    assert not needs_base_run([1.0] * 9, 2)
    assert needs_base_run([1.0] * 9, 4)


repeatable = settings(derandomize=True, database=None, deadline=None, max_examples=120)
any_reading = st.floats(allow_nan=False, allow_infinity=False) | st.sampled_from([0.0, 1.0, -1.0])
any_pairs = st.lists(st.tuples(any_reading, any_reading), min_size=1, max_size=13)
any_rule = st.builds(Rule, st.sampled_from(["lower", "higher"]), st.floats(0, 0.9), st.integers(4, 26), st.booleans())
plain_pairs = st.builds(lambda change, count: shifted(change)[:count], st.floats(-12, 12), st.integers(1, 13))
any_noise = st.builds(Noise, relative=st.floats(0, 1), paired=st.none() | st.floats(0, 1), shared=st.booleans())


@repeatable
@given(any_pairs, any_pairs, any_rule, st.booleans())
def test_any_readings_give_finite_answers_within_max_runs(earlier, pairs, rule, same):
    base, candidate = zip(*earlier, strict=True)
    noise = learn_noise([Readings("a", base, candidate, same)])
    decision = conclude((pairs * 13)[: rule.max_pairs], noise, rule)
    answers = [asdict(noise), asdict(decision), asdict(screen(pairs[0][1], base, noise, rule))]
    assert json.dumps([answers, median_loss(pairs, rule.direction), detectable_gain(noise, rule)], allow_nan=False)
    assert decision.runs <= rule.max_runs


@repeatable
@given(plain_pairs, any_noise, st.integers(4, 26))
def test_history_never_makes_a_win(pairs, noise, max_runs):
    rule = Rule("lower", max_runs=max_runs)
    won_with = decide(pairs, noise, rule).outcome == "better"
    won_without = decide(pairs, UNKNOWN, rule).outcome == "better"
    assert won_without or not won_with


@repeatable
@given(plain_pairs, any_noise, st.integers(-900, 900))
def test_sign_and_scale_do_not_matter(pairs, noise, exponent):
    mirrored = [(math.ldexp(-base, exponent), math.ldexp(-candidate, exponent)) for base, candidate in pairs]
    one = decide(pairs, noise, LOWER)
    other = decide(mirrored, noise, Rule("higher"))
    assert one.outcome == other.outcome
    assert one.gain == pytest.approx(other.gain)
