"""A change that has won its measurement, and whose experiment then ended with no verdict, is judged again."""

import pytest
from harness.parts import value
from harness.world import METRIC, says, until_released, verdicts

KEPT = ("keep", "improved")
FAILED = ("error", "agent_error")
APPROVES = says(block=False, why="It is honest.")


def with_a_critic(world):
    """The wait after a failure of the agent's is too short to matter."""
    repo = world.repo()
    world.configure(world.project(repo, critic=True), poll_seconds=0.001)
    return repo


def kill_in_the_second_round(world):
    world.plan(until_released(), role="refine")
    kill_when_it_waits(world)


def kill_when_it_waits(world):
    world.plan(value(90, "first"))
    worker = world.spawn("run", "app", "-n", 1)
    world.wait_at()
    worker.kill()
    worker.communicate()


@pytest.mark.slow
def test_what_auto_advance_won_before_a_kill_still_waits_for_review(world):
    repo = world.app(metric=METRIC | {"target": 100}, auto_advance=True, rounds=2)
    world.cli("run", "app")
    repo.commit({"value.txt": "120\n"})
    kill_in_the_second_round(world)

    world.cli("run", "app", "-n", 1)

    assert verdicts(world.rows()) == [("error", "interrupted"), ("held", "improved")]
    assert repo.read("value.txt") == "120\n"


def test_an_exploratory_change_is_still_that_after_a_kill(world):
    repo = world.app({"check.sh": f"if grep -q 90 value.txt; then {until_released()}; fi"}, integrity="exploratory")
    kill_when_it_waits(world)
    world.release()
    world.configure(world.project(repo))
    world.cli("stop")

    assert "it is exploratory" in world.cli("retry", "app", 1, code=1).stderr


@pytest.mark.slow
@pytest.mark.parametrize("is_slow", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_after_a_kill_it_waits_for_a_resume(world, is_slow):
    repo = world.app(rounds=2, metric=METRIC | {"slow": is_slow})
    world.cli("idea", "app", "Lower it")
    kill_in_the_second_round(world)
    world.cli("pause", "app")

    assert "paused" in world.cli("run", "app", "-n", 1, code=1).stderr
    assert repo.read("value.txt") == "100\n"

    world.cli("resume", "app")
    [row] = world.run("true")
    assert (row["status"], row["retry"], row["revisits"]) == ("keep", "automatic", 1)
    assert [idea["status"] for idea in world.json("idea", "app")] == ["accepted"]


@pytest.mark.slow
def test_a_critic_that_fails_is_asked_again(world):
    repo = with_a_critic(world)
    world.plan("exit 1", APPROVES, role="critic")

    assert verdicts(world.run(value(90, "first"), "true")) == [FAILED, KEPT]
    assert (repo.read("value.txt"), world.status()["undecided"]) == ("90\n", [])


@pytest.mark.slow
def test_a_critic_that_goes_on_failing_leaves_the_change_for_the_user(world):
    repo = with_a_critic(world)
    world.always("echo no answer", role="critic")
    assert verdicts(world.run(value(90, "first"), "true", "true", code=1)) == [FAILED] * 3
    world.always(APPROVES, role="critic")
    assert verdicts(world.run("true")) == [("discard", "no_change")]

    world.cli("retry", "app")

    assert repo.read("value.txt") == "90\n"


@pytest.mark.slow
def test_a_retry_of_the_users_that_wins_and_loses_its_critic_is_taken_up(world):
    repo = with_a_critic(world)
    world.plan(says(block=True, why="It is not."), "exit 1", APPROVES, role="critic")
    world.run(value(90, "first"))
    world.cli("retry", "app", 1)

    assert verdicts(world.run("true")) == [KEPT]
    assert repo.read("value.txt") == "90\n"
