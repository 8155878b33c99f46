"""The daemon, tmux, git and the real Claude Code program together. Only the model is scripted."""

import pytest
from harness import needs
from harness.model import DUMMY_KEY, bash, finish, tool
from harness.world import verdicts, wait_for


@pytest.mark.slow
@needs.agent("claude")
def test_two_projects_from_start_to_stop(world, model):
    winner, loser = world.repo("parser"), world.repo("billing")
    once = {"experiments": 1}
    world.configure(world.project(winner, stop=once), world.project(loser, stop=once), agent=None)
    for name, value, description in (("parser", "80", "cache the table"), ("billing", "120", "unroll the loop")):
        model.on(
            f"Experiment 1 of {name}",
            tool("Read", file_path="value.txt"),
            tool("Edit", file_path="value.txt", old_string="100", new_string=value),
            bash("sh bench.sh"),
            finish(description=description),
        )

    assert "Started" in world.cli("start").stdout
    wait_for(lambda: len(world.rows()) == 2, "both experiments")

    assert verdicts(world.rows(project="parser")) == [("keep", "improved")]
    assert verdicts(world.rows(project="billing")) == [("discard", "worse")]
    assert winner.subjects() == ["experiment: cache the table", "first"]
    assert winner.read("value.txt") == "80\n"
    assert loser.subjects() == ["first"]
    assert all(0 < row["cost_usd"] < 2 for row in world.rows())
    assert any("METRIC score=80" in result for request in model.requests for result in request.results)

    wait_for(lambda: list(world.windows()) == ["overview", "parser ✓", "billing ✓"], world.windows)
    world.wait_on_screen("=autoresearch:0.0", "cache the table", "unroll the loop", "keep", "worse")
    world.wait_on_screen("=autoresearch:0.1", "Experiments today", "50%", "Budget used")
    world.wait_on_screen(world.window("parser"), "Edit value.txt", "Bash sh bench.sh", "#1 keep", "done", "resume")
    assert winner.leftovers() == loser.leftovers() == []
    assert DUMMY_KEY not in world.tmux("show-environment", "-g")
    assert not any(DUMMY_KEY in " ".join(line) for line in world.command_lines())

    world.cli("stop")
    wait_for(lambda: not world.processes(), lambda: str(world.processes()), seconds=5)
    assert winner.git("status", "--porcelain") == loser.git("status", "--porcelain") == ""
    world.cli("audit")
