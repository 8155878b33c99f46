"""The worker retries undecided changes by itself, when that has a better chance than the last try."""

from datetime import UTC, datetime, timedelta

import pytest
from harness.noise import NOISY_METRIC, calm, configure, gains, noisy_app, set_noise
from harness.world import says, verdicts, wait_for

pytestmark = pytest.mark.slow

KEPT = ("keep", "improved")
UNDECIDED = ("discard", "undecided")
NO_MONEY = {"budget": {"daily_usd": 2.5}}  # After an experiment that cost $1.
QUICK_LOOKS = {"poll_seconds": 0.1}


def undecided_gain(world, **keys):
    repo = noisy_app(world, **keys)
    assert verdicts(world.run(gains(cost_usd=1))) == [UNDECIDED]
    return repo


def new_metric(version):
    return NOISY_METRIC | {"command": f"sh bench.sh {version}"}


def test_a_new_metric_brings_a_retry_which_is_one_of_the_experiments_of_run(world):
    repo = undecided_gain(world)
    calm(world)
    assert [row["retry"] for row in world.run("true")] == [None]  # Nothing has told it of the calm.

    configure(world, repo, metric=new_metric(2))
    [row] = world.run("true")
    assert (row["status"], row["retry"], row["revisits"], row["cost_usd"]) == ("keep", "automatic", 1, 0)


def test_a_change_is_retried_twice_at_most(world):
    repo = undecided_gain(world)
    for version in (2, 3, 4):
        configure(world, repo, metric=new_metric(version))
        world.run("true")
    assert [(row["retry"], row["revisits"], row["reason"]) for row in world.rows()[1:]] == [
        ("automatic", 1, "undecided"),
        ("automatic", 2, "undecided"),
        (None, None, "no_change"),
    ]
    assert world.status()["undecided"] == [3]


def test_a_project_that_is_done_for_want_of_a_gain_retries_and_goes_on(world):
    stop = {"without_gain": 1}
    repo = undecided_gain(world, stop=stop)
    assert world.status()["state"] == "done"
    calm(world)
    configure(world, repo, metric=new_metric(2), stop=stop)
    assert verdicts(world.run("true", "true")) == [KEPT, ("discard", "no_change")]


def test_it_waits_for_a_resume_the_hours_and_the_critics_money(world):
    repo = undecided_gain(world)
    calm(world)
    world.always(says(block=False, why="It is honest."), role="critic")
    later = datetime.now(UTC) + timedelta(hours=3)
    world.env["TZ"] = "UTC"

    configure(world, repo, {"hours": f"{later:%H}:00-{later:%H}:30"}, metric=new_metric(2))
    assert "hours" in world.cli("run", "app", code=1).stderr
    configure(world, repo, NO_MONEY, metric=new_metric(2), critic=True)
    assert "budget" in world.cli("run", "app", code=1).stderr
    configure(world, repo, metric=new_metric(2), critic=True)
    world.cli("pause", "app")
    assert "paused" in world.cli("run", "app", code=1).stderr
    assert len(world.rows("start")) == 1

    world.cli("resume", "app")
    assert verdicts(world.run("true")) == [KEPT]
    assert "critic" in repo.git("log", "-1", "--format=%b")


def test_a_slow_metric_is_not_retried_unasked(world):
    repo = undecided_gain(world)
    configure(world, repo, metric=NOISY_METRIC | {"slow": True})
    assert [row["retry"] for row in world.run("true")] == [None]


def test_with_the_money_spent_the_daemon_looks_until_the_machine_is_quieter(world):
    repo = undecided_gain(world)
    set_noise(world, 900)  # A look has few pairs. At the same noise, one might seem quieter by luck.
    configure(world, repo, NO_MONEY | QUICK_LOOKS)
    looks_before = len(world.rows("calibration"))
    world.cli("start")
    wait_for(lambda: len(world.rows("calibration")) >= looks_before + 2, "two fresh looks")
    assert len(world.rows("start")) == 1

    calm(world)
    wait_for(lambda: repo.read("value.txt") == "950\n", "the retry to be merged")
    wait_for(lambda: world.status()["state"] == "waiting", "the worker to wait for money again")
    last = world.rows()[-1]
    assert (last["status"], last["retry"], last["cost_usd"]) == ("keep", "automatic", 0)
