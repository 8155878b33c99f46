import pytest
from harness import needs
from harness.model import bash, finish


@pytest.mark.slow
def test_the_demo_measures_real_verdicts_and_leaves_nothing(world):
    before = sorted(world.root.rglob("*"))
    lines = world.cli("demo").stdout.splitlines()
    assert "scripted" in lines[1]
    verdicts = [line.split()[3:5] for line in lines if " scripted-demo #" in line]
    assert [status for status, _ in verdicts] == ["keep", "discard", "discard", "discard", "keep"]
    assert [reason for _, reason in verdicts[2:4]] == ["checks_failed", "frozen_path"]
    assert sum("experiment: " in line and "experiment: set " not in line for line in lines) == 2
    search = [line for line in lines if " sweep-demo " in line and " set " in line]
    assert {line.split()[3] for line in search} == {"keep", "discard"}
    assert "gain +" in lines[-1]
    assert sorted(world.root.rglob("*")) == before


@needs.agent("claude")
@pytest.mark.slow
def test_the_demo_can_use_claude_code(world, model):
    faster = "sed -i 's/return {word: .*/import collections; return collections.Counter(all_words)/' wordstats.py"
    model.on("Experiment 1 of wordstats", bash(faster), finish(description="use a Counter"))
    assert "experiment: use a Counter" in world.cli("demo", "--agent", "claude").stdout
