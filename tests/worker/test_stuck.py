"""When a project counts as stuck, and what each answer does."""

import pytest

LOSE = "echo $((100 + N)) > value.txt"


@pytest.mark.slow
def test_three_discards_of_the_same_files_are_stuck_and_errors_are_passed_over(world):
    world.app({"src/a.txt": "a", "tests/test_a.py": ""})
    world.run(LOSE, f"{LOSE}; echo x > notes.txt", LOSE, "exit 1", LOSE)
    assert world.status()["state"] == "idle"
    world.run(LOSE)
    assert world.status()["state"] == "stuck"
    assert "autoresearchd answer app" in world.cli("run", "app", code=1).stderr

    assert "needs one" in world.cli("answer", "app", "narrow", code=2).stderr
    assert "not a folder" in world.cli("answer", "app", "narrow", "../elsewhere", code=2).stderr
    assert "may change no file" in world.cli("answer", "app", "narrow", "tests", code=2).stderr
    world.cli("answer", "app", "narrow", "src/")
    assert [row["reason"] for row in world.run(LOSE, LOSE)] == ["out_of_scope"] * 2
    assert "only inside src/" in world.saved(8, "prompt.md")
    assert world.status()["state"] == "idle"

    world.cli("resume", "app", "--reset")
    assert world.run(LOSE)[0]["reason"] == "worse"
    world.cli("answer", "app", "skip")
    assert "paused" in world.cli("run", "app", code=1).stderr


def test_an_agent_that_keeps_changing_nothing_is_stuck_even_with_a_scope_of_one_file(world):
    world.app(scope=["value.txt"])
    world.run("true", "true")
    assert world.status()["state"] != "stuck"

    world.run("true")

    status = world.status()
    assert (status["state"], status["detail"]) == ("stuck", "the last 3 experiments changed nothing")
    world.cli("answer", "app", "continue")
    assert world.status()["state"] != "stuck"


@pytest.mark.slow
def test_the_rule_does_not_apply_to_a_single_file(world):
    world.app(scope="value.txt")
    world.run(LOSE, LOSE, LOSE, LOSE)
    assert world.status()["state"] == "idle"


@pytest.mark.slow
def test_stuck_action_answers_without_asking(world):
    repo = world.app(stuck={"after": 2})
    world.run(LOSE, LOSE)
    world.configure(world.project(repo, stuck={"after": 2, "action": "continue"}))
    world.run(LOSE)
    world.configure(world.project(repo, stuck={"after": 2, "action": "skip"}))
    world.run(LOSE)
    assert ([row["choice"] for row in world.rows("answer")], world.status()["state"]) == (
        ["continue", "skip"],
        "paused",
    )
