"""`probe: COMMAND`, and the defaults."""

import pytest
from harness.world import verdicts
from probed_samples import PRINTS_COUNTS, PYTHON

from autoresearchd.config import load, scrutiny


def with_own_probe(world, **keys):
    repo = PYTHON.app(world, probe="python3 show.py", rework=0, **keys)
    repo.commit({"show.py": f"import words\n{PRINTS_COUNTS}\n"}, "add a probe")
    return repo


def test_the_users_probe_needs_no_model_and_is_frozen(world):
    repo = with_own_probe(world)
    world.always('touch "$SHARED/asked"', role="probe")

    rows = world.run(PYTHON.edit(PYTHON.unfaithful), "echo >> show.py", PYTHON.edit(PYTHON.faithful))

    assert verdicts(rows) == [("discard", "behaviour_changed"), ("discard", "frozen_path"), ("keep", "improved")]
    assert rows[0]["metric"] is None
    assert "same output on 3 inputs, reaching 1 of 2 changed lines" in repo.git("log", "-1")
    assert not (world.shared / "asked").exists()


def test_a_probe_of_the_users_that_fails_blocks_before_an_agent_runs(world):
    PYTHON.app(world, probe="echo no such table >&2; false")

    said = world.cli("run", "app", "-n", 1, code=1)

    assert "must exit 0" in said.stdout + said.stderr
    assert "no such table" in said.stdout + said.stderr
    assert world.rows("start") == []


@pytest.mark.parametrize(
    ("keys", "problem"),
    [
        ({"mode": "fix", "metric": None}, "only for `mode: improve`"),
        ({"agent": {"kind": "sweep", "parameters": [{"file": "a", "pattern": "(1)", "values": [1]}]}}, "needs a model"),
    ],
)
def test_a_probe_is_refused_where_there_can_be_none(world, keys, problem):
    world.app(probe=True, **keys)

    assert problem in world.cli("config", code=2).stderr


@pytest.mark.parametrize(
    ("metric", "unit", "is_on"),
    [
        ("{}", "", True),
        ("{name: total_ms, direction: lower}", "", True),
        ("{name: peakMemory, direction: lower}", "", True),
        ("{name: tokens_per_sec, direction: higher}", "", True),
        ("{name: parse, direction: lower}", "ms", True),
        ("{name: bundle, direction: lower}", "B", True),
        ("{pattern: 'took ([0-9.]+) seconds', direction: lower}", "", True),
        (r"{pattern: 'best\s+(\d+)', direction: lower}", "", False),
        ("{name: val_loss_at_300_s, direction: lower}", "", False),
        ("{name: coverage, direction: higher}", "%", False),
        ("{name: score, direction: higher}", "", False),
    ],
)
def test_probe_and_critic_are_on_for_time_memory_and_size(tmp_path, metric, unit, is_on):
    text = f"projects: [{{path: {tmp_path}, benchmarks: [make], metric: {metric}}}]"
    [project] = load.parse(text, tmp_path / "config.yaml").projects

    settled = scrutiny.of(project, unit)

    assert (settled.has_writer, settled.has_critic, settled.is_one_call) == (is_on, is_on, is_on)
