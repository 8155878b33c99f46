"""Which benchmarks of a suite the next pair runs."""

from autoresearchd.stats import suite
from autoresearchd.stats.comparison import Direction, Rule

NOISE = (-8, 6, 0, -5, 7)
RULE = Rule(Direction.LOWER, min_effect=0.01, max_runs=4000, by_ratio=True)


def next_to_run(**typical):
    pairs = [{name: (100, value + noise) for name, value in typical.items()} for noise in NOISE]
    return [part.name for part in suite.decide(pairs, RULE, {}).parts if part.is_in_doubt]


def test_a_benchmark_that_seems_to_gain_gets_the_time():
    assert next_to_run(parse=95, render=100, save=100) == ["parse"]


def test_otherwise_all_run_that_could_still_gain():
    assert next_to_run(parse=100, render=100, save=107) == ["parse", "render"]
