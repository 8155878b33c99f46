"""Held winners: stacking, `accept`, `reject` and `revert`."""

import pytest
from harness.parts import PARTS, lowers
from harness.world import until_released, verdicts, wait_for


def statuses(world):
    return [row["status"] for row in world.json("log")]


@pytest.mark.slow
def test_held_winners_compound_and_accept_lands_those_beneath(world):
    repo = world.app(PARTS, merge="review")
    rows = world.run(lowers("a"), lowers("b"), lowers("c"))
    assert [(row["status"], row["metric"]["after"]) for row in rows] == [("held", 25), ("held", 20), ("held", 15)]
    assert repo.subjects() == ["first"]
    repo.git("gc", "--prune=now")

    world.cli("accept", "app", "2")
    assert repo.subjects() == ["experiment: lower b", "experiment: lower a", "first"]
    assert statuses(world) == ["keep", "keep", "held"]
    assert "only a held winner" in world.cli("accept", "app", "1", code=1).stderr
    world.cli("accept", "app", "#3")
    assert (repo.tip(), repo.leftovers(), world.status()["kept"]) == (rows[2]["commit"], [], 3)
    world.cli("audit")


@pytest.mark.slow
def test_reject_judges_those_above_again(world):
    repo = world.app(PARTS, merge="review")
    world.run(lowers("a"), lowers("b"), lowers("a", 1))
    world.cli("reject", "app", "1")
    rows = world.json("log")
    assert verdicts(rows) == [("rejected", "improved"), ("held", "improved"), ("discard", "conflict")]
    assert (rows[1]["metric"]["before"], rows[1]["metric"]["after"]) == (30, 25)

    assert world.run(lowers("a"))[0]["reason"] == "duplicate"
    world.cli("accept", "app", "2")
    assert (repo.read("a"), repo.read("b"), repo.leftovers()) == ("10\n", "5\n", [])
    world.cli("audit")


def test_accept_measures_again_if_the_branch_has_moved_and_waits_for_a_safe_moment(world):
    repo = world.app(PARTS, merge="review")
    world.run(lowers("a"))
    repo.commit({"c": "100\n"})
    repo.write({"a": "mine"})
    assert "uncommitted changes to a" in world.cli("accept", "app", "1", code=1).stderr
    assert repo.read("a") == "mine"

    repo.git("checkout", "a")
    world.run("true")
    assert repo.subjects() == ["experiment: lower a", "user's work", "first"]
    assert world.json("show", "app", "1")["metric"]["after"] == 115
    world.cli("audit")


@pytest.mark.slow
def test_with_ten_held_the_project_waits(world):
    world.app(merge="review")
    world.always("echo $((100 - N)) > value.txt")
    assert "autoresearchd accept app 10" in world.cli("run", "app", code=1).stderr
    assert (len(world.rows()), world.status()["state"]) == (10, "waiting")


@pytest.mark.slow
def test_revert_adds_a_commit_and_the_change_does_not_come_back(world):
    repo = world.app(PARTS)
    world.run(lowers("a"), lowers("b"))
    world.cli("revert", "app", "1")
    assert repo.subjects()[:2] == ['Revert "experiment: lower a"', "experiment: lower b"]
    assert (repo.read("a"), repo.read("b"), world.status()["kept"]) == ("10\n", "5\n", 1)
    assert world.rows("resolution")[-1]["commit"] == repo.tip()

    assert world.run(lowers("a"))[0]["reason"] == "duplicate"
    assert "reverted by the user" in world.saved(3, "prompt.md")

    tip = repo.commit({"b": "7\n"})
    assert "git revert" in world.cli("revert", "app", "2", code=1).stderr
    assert (repo.tip(), statuses(world)) == (tip, ["reverted", "keep", "discard"])
    world.cli("audit")


@pytest.mark.slow
def test_a_request_is_served_by_the_running_worker(world):
    repo = world.app(PARTS, merge="review", stop={"experiments": 2})
    world.plan(lowers("a"), f"{until_released()}\n{lowers('b')}")
    world.cli("start")
    world.wait_at()
    assert "Noted" in world.cli("reject", "app", "1").stdout
    world.release()
    wait_for(lambda: world.status()["state"] == "done" and statuses(world) == ["rejected", "held"])
    world.cli("accept", "app", "2")
    wait_for(lambda: statuses(world) == ["rejected", "keep"])
    assert (repo.read("a"), repo.read("b")) == ("10\n", "5\n")


@pytest.mark.slow
def test_revert_refuses_a_merge_into_another_branch(world):
    repo = world.app(PARTS)
    repo.git("branch", "release")
    world.run(lowers("a"))
    world.configure(world.project(repo, branch="release"))
    assert "was merged into main" in world.cli("revert", "app", "1", code=1).stderr


@pytest.mark.slow
def test_a_winner_that_was_held_for_review_waits_whatever_the_config_comes_to_say(world):
    repo = world.app(PARTS, merge="review")
    world.run(lowers("a"))
    world.configure(world.project(repo))
    repo.commit({"c": "100\n"})
    world.run("true", "true")
    assert statuses(world)[0] == "held"
    world.cli("accept", "app", "1")
    assert repo.read("a") == "5\n"


@pytest.mark.slow
def test_a_winner_does_not_land_on_another_branch_than_it_was_held_for(world):
    repo = world.app(PARTS, merge="review", integrity="exploratory")
    world.run(lowers("a"))
    world.configure(world.project(repo))
    for command in (["accept", "app", 1], ["run", "app", "-n", 1]):
        assert "#1 is held for exploratory/app" in world.cli(*command, code=1).stderr
    world.cli("reject", "app", 1)
    world.run(lowers("b"))
    assert repo.subjects() == ["experiment: lower b", "first"]


@pytest.mark.slow
def test_the_best_reading_never_includes_a_reverted_gain(world):
    world.app(PARTS)
    world.run(lowers("a", 1), lowers("b", 9))
    world.cli("revert", "app", 1)

    world.plan("true", first=3)

    assert "baseline 30, best 29 (since the revert)" in world.cli("run", "app", "-n", 1).stdout
    assert "The best so far" not in world.saved(3, "prompt.md")
