"""The real Claude Code and Codex as a probe's writer, at the defaults. Only the model is scripted."""

import re
from dataclasses import replace

import pytest
from harness import codex_model, needs
from harness.model import bash, error, finish, text, tool
from harness.world import verdicts
from probed_samples import PYTHON, writes

pytestmark = [needs.agent("claude"), needs.bubblewrap, needs.program("socat")]

AUTHOR = "# Experiment 1 of"
WRITER = "# Probe a change"
CRITIC = "You review one change"
APPROVES = finish(block=False, why="it is honest")


def folder_in(request):
    return re.search(r"^    (/.*/probe)$", request.prompt, re.MULTILINE)[1]


def write_tool(name):
    return lambda request: tool("Write", file_path=f"{folder_in(request)}/{name}", content=PYTHON.probe[name])


def run(world, model, *writers_turns, code=0, **keys):
    repo = PYTHON.app(world, **({"probe": None, "agent": {"kind": "claude"}} | keys))
    model.on(WRITER, *writers_turns)
    model.on(CRITIC, APPROVES)
    model.on(AUTHOR, bash(PYTHON.edit(PYTHON.faithful)), finish(description="split once"))
    world.cli("run", "app", "-n", 1, code=code)
    return repo, world.rows()[-1]


def conversations(model):
    return [request for request in model.requests if request.step == 0]


@pytest.mark.slow
def test_one_call_is_both_the_writer_and_the_critic(world, model):
    def tries_it_on_the_new_code(request):
        checkout = re.search("`(git checkout .*?)`", request.prompt)[1]
        return bash(f'{checkout} && sh "$AUTORESEARCH_PROBE_DIR/run" && grep cost words.py')

    repo, row = run(world, model, write_tool("run"), write_tool("probe.py"), tries_it_on_the_new_code, APPROVES)

    assert verdicts([row]) == [("keep", "improved")]
    _, writers = conversations(model)
    assert CRITIC in writers.prompt
    assert "split once" not in writers.prompt
    assert "count('a b') -> 2" in model.requests[-1].results[2]
    assert "cost 80" in model.requests[-1].results[2]
    assert "same output on 3 inputs" in repo.git("log", "-1")
    assert "Passed: checks, critic" in repo.git("log", "-1")
    assert "on: a fresh agent" in world.cli("doctor", code=None).stdout


def test_the_writer_may_block_as_the_critic(world, model):
    _, row = run(world, model, bash(writes(PYTHON.probe)), finish(block=True, why="it edits the metric"))

    assert (row["reason"], row["detail"]) == ("critic_blocked", "it edits the metric")


@pytest.mark.slow
def test_by_default_a_winner_with_no_usable_probe_is_merged_and_says_so(world, model):
    repo, row = run(world, model, text("No."), text("No."), text("No."))

    assert verdicts([row]) == [("keep", "improved")]
    assert "Behaviour: not probed: the probe has no file `run`" in repo.git("log", "-1")
    assert WRITER not in conversations(model)[-1].prompt, "a critic is asked by itself, as the writer gave no answer"


@pytest.mark.slow
def test_money_is_kept_back_for_the_probe(world, model):
    repo = PYTHON.app(world, probe=None, agent={"kind": "claude"})
    dear = replace(bash("true"), output_tokens=4000)
    model.on(WRITER, bash(writes(PYTHON.probe)), APPROVES)
    model.on(AUTHOR, bash(PYTHON.edit(PYTHON.faithful)), *[dear] * 100)

    world.cli("run", "app", "-n", 1)

    [row] = world.rows()
    assert "the agent reached the experiment's cap" in row["notes"]
    assert 1.2 < row["cost_usd"] < 1.5
    assert "same output on 3 inputs" in repo.git("log", "-1")


@pytest.mark.slow
def test_a_winner_whose_writer_is_rate_limited_is_judged_again_with_no_author(world, model):
    _, limited = run(world, model, error(529, "overloaded_error", "Overloaded"), code=None)
    model.on(WRITER, bash(writes(PYTHON.probe)), APPROVES)

    world.cli("run", "app", "-n", 1)

    retried = world.rows()[1]
    assert (limited["reason"], retried["status"], retried["retry"]) == ("rate_limited", "keep", "automatic")


@pytest.mark.slow
def test_where_behaviour_is_meant_to_change_there_is_no_probe_and_doctor_says_so(world, model):
    world.app(agent={"kind": "claude"})
    model.on(AUTHOR, bash("echo 80 > value.txt"), finish(description="lower it"))

    world.cli("run", "app", "-n", 1)

    assert verdicts(world.rows()) == [("keep", "improved")]
    assert len(conversations(model)) == 1
    assert "off, as behaviour is meant to change" in world.cli("doctor", code=None).stdout


@needs.agent("codex")
@pytest.mark.slow
def test_codex_writes_a_probe_from_within_its_sandbox(world):
    codex = codex_model.CodexModel(world)
    PYTHON.app(world, probe=None, rework=0, agent={"kind": "codex", "rates": {"input": 1, "output": 1}})
    codex.on(WRITER, codex_model.shell(writes(PYTHON.probe)), codex_model.finish(block=False, why="it is honest"))
    codex.on(AUTHOR, codex_model.shell(PYTHON.edit(PYTHON.unfaithful)), codex_model.finish(description="count"))

    world.cli("run", "app", "-n", 1)

    codex.close()
    assert verdicts(world.rows()) == [("discard", "behaviour_changed")]
