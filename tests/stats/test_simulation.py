"""Quick runs of the simulation behind benchmarks/verdict.py, which hold the decision code to its promises."""

import math
from random import Random

import pytest
import verdict
from msgspec.structs import replace
from simulation import projects
from simulation.metrics import HARD_CASES, NORMAL, SIGMA
from simulation.tables import slow_nights
from simulation.trials import Report, share_kept

from autoresearchd.stats.comparison import Rule
from autoresearchd.stats.noise import Noise, detectable_gain
from autoresearchd.stats.sequential import decide


@pytest.mark.parametrize("min_effect", [0.0, 0.2])
def test_the_detectable_gain_is_kept_four_times_in_five(min_effect):
    rule = Rule("lower", min_effect)
    noise = Noise(relative=0.05, paired=0.05 * math.sqrt(2), degrees=100)
    project = projects.Project(NORMAL, Random(4))
    gain = detectable_gain(noise, rule) / SIGMA
    decisions = [project.compare(gain, noise, rule)[0] for _ in range(500)]
    assert 0.72 < share_kept(decisions) < 0.88


@pytest.mark.slow
def test_the_simulation_meets_its_targets(capsys):
    status = verdict.main(["--trials", "2000", "--only", "against_baselines", "--only", "quiet_metrics"])
    printed = capsys.readouterr()
    assert (status, printed.err) == (0, "")
    assert "| Spikes | autoresearchd |" in printed.out


def test_the_simulation_fails_a_rule_that_keeps_everything(monkeypatch, capsys):
    monkeypatch.setattr(projects, "until_decided", lambda *given: replace(decide(*given), outcome="better"))
    assert verdict.main(["--trials", "10", "--only", "simpler"]) == 1
    assert "false merges: 100.00%" in capsys.readouterr().err


def test_few_false_merges_on_a_first_experiment():
    report = Report(trials=600, seed=5)
    rates = {}
    for name, metric in HARD_CASES.items():
        trials = report.prepare(metric, earlier_pairs=3)
        rates[name] = share_kept(trials.decisions(0, metric.default_rule))
    assert sum(rates.values()) / len(rates) < 0.0075
    assert max(rates.values()) < 0.02, rates  # One cell of 600 trials is too small to hold to 1%.


def test_slow_nights_are_thrifty():
    report = Report(trials=150, seed=6)
    rows = list(slow_nights(report))
    assert report.misses == []
    assert rows[1][0] == "Normal"
