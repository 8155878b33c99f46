"""A winner's commit claims only what was done, whatever the config has come to say since."""

from pathlib import Path

import pytest
from harness.parts import PARTS, lowers
from harness.world import says

pytestmark = pytest.mark.slow

APPROVES = says(block=False, why="fine")


def accepted_on_a_new_base(world, repo, **keys):
    """Move the branch, change the config, and return the message with which the held winner then lands."""
    repo.commit({"other.txt": "other\n"})
    world.configure(world.project(repo, merge="review", **keys))
    world.cli("accept", "app", 1)
    assert repo.subjects("HEAD")[1] == "user's work"
    return repo.git("log", "-1", "--format=%B")


def test_a_critic_that_is_turned_on_later_is_not_claimed(world):
    repo = world.app(PARTS, merge="review", critic=False)
    world.run(lowers("a"))
    assert "Passed: checks\n" in accepted_on_a_new_base(world, repo, critic=True)


def test_a_review_is_still_told_after_the_critic_is_turned_off(world):
    repo = world.app(PARTS, merge="review", critic=True)
    world.always(APPROVES, role="critic")
    world.run(lowers("a"))
    assert "Passed: checks, critic\n" in accepted_on_a_new_base(world, repo, critic=False)


def test_checks_that_were_not_run_on_the_new_base_are_not_claimed(world):
    repo = world.app(PARTS, merge="review")
    world.run(lowers("a"))
    assert "Passed" not in accepted_on_a_new_base(world, repo, benchmarks=None)


def test_a_judges_votes_are_said_to_be_of_the_earlier_base(world):
    keys = {"benchmarks": None, "metric": None}
    repo = world.app({"paper.md": "A draft.\n"}, **keys)
    prefers_the_change = f"if grep -q clearer A/paper.md; then {says(winner='A')}\nelse {says(winner='B')}\nfi"
    world.always(prefers_the_change, role="judge")
    [row] = world.run("echo clearer >> paper.md")
    assert "earlier base" not in repo.git("log", "-1", row["commit"])
    assert "It was compared on an earlier base" in accepted_on_a_new_base(world, repo, **keys)


def test_an_exploratory_winner_stays_labelled(world):
    repo = world.app(PARTS, merge="review", integrity="exploratory")
    world.run(lowers("a"))
    repo.git("checkout", "exploratory/app")
    assert "EXPLORATORY" in accepted_on_a_new_base(world, repo, branch="exploratory/app")


def test_a_pull_request_names_the_author_of_its_winners_and_not_todays(world):
    sweep = {"kind": "sweep", "parameters": [{"file": "b", "pattern": r"^(\d+)$", "values": [5, 10]}]}
    repo = world.app(PARTS)
    world.run(lowers("a"))
    world.configure(world.project(repo, agent=sweep))
    world.cli("run", "app", "-n", 1)

    by_model, by_sweep = [Path(made["description"]).read_text() for made in world.json("finalize", "app")]
    assert "A language model wrote this change" in by_model
    assert "No person or model wrote them" in by_sweep


def test_a_retry_of_a_sweeps_change_is_still_the_sweeps(world):
    sweep = {"kind": "sweep", "parameters": [{"file": "b", "pattern": r"^(\d+)$", "values": [5, 10]}]}
    repo = world.app(PARTS | {"check.sh": "grep -q 10 b"}, agent=sweep)
    world.cli("run", "app", "-n", 1)
    repo.commit({"check.sh": "true"})
    world.cli("retry", "app", 1)

    [made] = world.json("finalize", "app")
    assert "No person or model wrote them" in Path(made["description"]).read_text()
