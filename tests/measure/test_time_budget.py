"""Measuring for as long as it takes, on a metric whose noise is scripted."""

import json
import re

import pytest
from harness.world import METRIC, verdicts, wait_for

# The value, with so many percent of noise. The sides of a pair draw it independently.
NOISY = """\
awk -v value="$(cat value.txt)" -v noise="$(cat "$SHARED/noise")" -v draw="$(od -An -N2 -tu2 /dev/urandom)" \\
  'BEGIN { print "METRIC score=" value * (1 + noise / 100 * (draw / 32768 - 1)) }'
"""
# Whatever runs at the path where the changed notes were first seen seems 5% better.
FAVOURS_ONE_PATH = """\
if grep -q changed notes.txt && [ ! -e "$SHARED/lucky" ]; then echo "$PWD" > "$SHARED/lucky"; fi
if grep -qsxF "$PWD" "$SHARED/lucky"; then value=95; else value=100; fi
""" + NOISY.replace("$(cat value.txt)", "$value")


def app(world, noise, bench=NOISY, **metric):
    set_noise(world, noise)
    return world.app({"bench.sh": bench}, metric=METRIC | metric, benchmarks=None, verify_isolation=False)


def set_noise(world, percent):
    (world.shared / "noise").write_text(str(percent))


@pytest.mark.slow
def test_a_gain_far_below_the_noise_of_a_run_is_kept(world):
    app(world, noise=15)
    (row,) = world.run("echo 90 > value.txt")
    assert verdicts([row]) == [("keep", "improved")]
    assert row["metric"]["runs"] >= 18
    world.cli("audit")


def test_a_large_gain_has_a_narrow_interval(world):
    app(world, noise=5)
    (row,) = world.run("echo 9 > value.txt")
    low, high = row["metric"]["interval"]
    assert 0.88 < low < high < 0.94


@pytest.mark.slow
def test_a_difference_between_the_checkouts_is_no_gain(world):
    app(world, noise=1, bench=FAVOURS_ONE_PATH)
    assert verdicts(world.run("echo changed >> notes.txt")) == [("discard", "not_better")]
    (comparison,) = json.loads(world.saved(1, "json"))["comparisons"]
    assert comparison["rule"]["swapped_at"]


@pytest.mark.slow
def test_time_running_out_is_undecided(world):
    app(world, noise=50, max_minutes=0.0001)
    assert verdicts(world.run("echo 97 > value.txt")) == [("discard", "undecided")]


@pytest.mark.slow
def test_a_written_max_runs_binds(world):
    app(world, noise=90, max_runs=30)
    (row,) = world.run("echo 97 > value.txt")
    assert row["metric"]["runs"] <= 30


def test_few_runs_are_not_spent_on_a_calibration(world):
    app(world, noise=1, max_runs=12)
    (row,) = world.run("echo 50 > value.txt")
    assert (row["status"], row["metric"]["runs"]) == ("keep", 8)
    assert not world.rows("calibration")


@pytest.mark.slow
def test_audit_derives_a_timed_verdict_again(world):
    app(world, noise=1)
    world.run("echo 80 > value.txt")
    file = world.state / "experiments" / "app" / "0001.json"
    record = json.loads(file.read_text())
    record["comparisons"][0]["rule"]["swapped_at"] = 0
    file.write_text(json.dumps(record))
    assert "samples say ahead" in world.cli("audit", code=1).stderr


@pytest.mark.slow
def test_status_and_doctor_give_the_smallest_gain(world):
    app(world, noise=1)
    world.run("true")
    assert 0 < world.status()["smallest_gain"] <= 0.01
    assert "will show" in world.cli("status").stdout
    assert re.search(r"% a pair, run .+, so gains from about [\d.]+% will show", world.cli("doctor", code=None).stdout)


@pytest.mark.slow
def test_a_blind_project_is_blocked_before_its_agent_starts(world):
    app(world, noise=90, max_minutes=0.005, blind_above="5%")
    world.plan("echo 50 > value.txt")
    complaint = world.cli("run", "app", "-n", 1, code=1).stderr
    assert "A gain of 5.0% could not be shown" in complaint
    assert "raise `metric.max_minutes`" in complaint
    assert not world.rows("start")
    assert world.status()["state"] == "blocked"


@pytest.mark.slow
def test_a_command_agent_is_not_bound_unless_the_user_says_so(world):
    app(world, noise=90, max_minutes=0.005)
    assert len(world.run("echo 50 > value.txt")) == 1


@pytest.mark.slow
def test_a_paid_agent_is_bound_by_default(world):
    repo = app(world, noise=90)
    project = world.project(repo, metric=METRIC | {"max_minutes": 0.002}, benchmarks=None, verify_isolation=False)
    world.configure(project, agent={"kind": "claude"})
    world.env["ANTHROPIC_API_KEY"] = "dummy"
    assert "A gain of 10.0% could not be shown" in world.cli("run", "app", "-n", 1, code=1).stderr
    assert not world.rows("start")


@pytest.mark.slow
def test_the_daemon_looks_again_and_goes_on_once_it_can_see(world):
    app(world, noise=90, max_runs=60, blind_above="2%")
    world.plan("echo 50 > value.txt")
    world.cli("start")
    wait_for(lambda: world.rows("block"), "the block")
    set_noise(world, 0.1)
    wait_for(world.rows, "an experiment")
    assert verdicts(world.rows()[:1]) == [("keep", "improved")]
