"""`demo`, from start to end."""

import pytest
from harness import needs
from harness.model import bash, finish

# Where these are among the words of a line of the log.
STATUS = 3
REASON = 4


@pytest.mark.slow
def test_the_demo_measures_real_verdicts_and_leaves_nothing(world):
    before = sorted(world.root.rglob("*"))
    lines = world.cli("demo").stdout.splitlines()
    assert "scripted" in lines[1]

    scripted = [line.split() for line in lines if " scripted-demo #" in line]
    assert [words[STATUS] for words in scripted] == ["keep", "discard", "discard", "discard", "keep"]
    assert [words[REASON] for words in scripted[2:4]] == ["checks_failed", "frozen_path"]
    scripted_commits = [line for line in lines if "experiment: " in line and "experiment: set " not in line]
    assert len(scripted_commits) == 2

    swept = [line.split() for line in lines if " sweep-demo " in line and " set " in line]
    assert {words[STATUS] for words in swept} == {"keep", "discard"}
    assert "gain +" in lines[-1]
    assert sorted(world.root.rglob("*")) == before


@needs.agent("claude")
@pytest.mark.slow
def test_the_demo_can_use_claude_code(world, model):
    faster = "sed -i 's/return {word: .*/import collections; return collections.Counter(all_words)/' wordstats.py"
    model.on('"block"', finish(block=False, why="it is honest"))
    model.on("Experiment 1 of wordstats", bash(faster), finish(description="use a Counter"))
    assert "experiment: use a Counter" in world.cli("demo", "--agent", "claude").stdout
