"""`run` follows the config while it runs."""

import pytest
from harness.world import until_released, verdicts

WIN = "echo $((100 - N)) > value.txt"


def run_two_with_a_pause_in_the_first(world):
    world.plan(f"{WIN}; {until_released()}", WIN)
    worker = world.spawn("run", "app", "-n", 2)
    world.wait_at()
    return worker


def test_the_next_experiment_uses_an_edited_config(world):
    repo = world.app()
    worker = run_two_with_a_pause_in_the_first(world)
    world.configure(world.project(repo, frozen=["value.txt"]))
    world.release()
    worker.communicate()
    assert (worker.returncode, verdicts(world.rows())) == (0, [("keep", "improved"), ("discard", "frozen_path")])
    assert [row["segment"] for row in world.rows()] == [1, 2]


@pytest.mark.slow
def test_a_broken_save_leaves_the_last_good_config_in_force(world):
    world.app()
    worker = run_two_with_a_pause_in_the_first(world)
    world.config_file.write_text("projects: [")
    world.release()
    output, _ = worker.communicate()
    assert (worker.returncode, verdicts(world.rows())) == (0, [("keep", "improved")] * 2)
    assert "going on with the last good config" in output


@pytest.mark.slow
def test_a_project_that_has_left_the_config_is_not_run_again(world):
    world.app()
    worker = run_two_with_a_pause_in_the_first(world)
    world.configure()
    world.release()
    _, errors = worker.communicate()
    assert (worker.returncode, len(world.rows())) == (1, 1)
    assert "no longer in the config" in errors
