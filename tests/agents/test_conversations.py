"""Rounds, the wrap-up and everyday commands, with the real Claude Code and Codex. Only the model is scripted."""

from dataclasses import replace

import pytest
from harness import codex_model, needs
from harness import model as claude_model
from harness.model import bash, finish
from harness.world import SAMPLE, until_released, verdicts

pytestmark = [needs.agent("claude"), needs.bubblewrap, needs.program("socat")]

AUTHOR = "# Experiment 1 of"
SERVERS = """
import socket, tempfile
for family, address in [(socket.AF_INET, ("127.0.0.1", 0)), (socket.AF_UNIX, tempfile.mkdtemp() + "/s")]:
    server = socket.create_server(address, family=family)
    socket.socket(family).connect(server.getsockname())
print("both work")
"""


class Claude:
    config = {"kind": "claude"}  # noqa: RUF012
    turns = claude_model
    shell = staticmethod(bash)
    usd_a_turn = 0.008
    stored = ".claude/projects/*"
    of_the_user = ".claude/projects/-home-work/mine.jsonl"

    def __init__(self, _world, model):
        self.model = model

    def says(self, prompt, command, **answer):
        """Script one more run of the conversation. The latest prompt has to be looked for first."""
        turns = iter([self.shell(command), self.turns.finish(**answer)])
        self.model.scripts = {prompt: [lambda _request: next(turns)] * 20} | self.model.scripts


class Codex(Claude):
    config = {"kind": "codex", "rates": {"input": 10, "output": 100}}  # noqa: RUF012
    turns = codex_model
    shell = staticmethod(codex_model.shell)
    usd_a_turn = 0.03
    stored = ".codex/sessions/**/*.jsonl"
    of_the_user = ".codex/sessions/2025/01/01/mine.jsonl"

    def __init__(self, world, _model):
        self.model = codex_model.CodexModel(world)


@pytest.fixture(params=[Claude, pytest.param(Codex, marks=[needs.agent("codex"), pytest.mark.slow])])
def agent(request, world, model):
    agent = request.param(world, model)
    yield agent
    if agent.model is not model:
        agent.model.close()


def run(world):
    world.cli("run", "app", "-n", 1)
    return world.rows()[-1]


@pytest.mark.slow
def test_one_conversation_hears_each_result(world, agent):
    repo = world.app({"AGENTS.md": "Use tabs.", "CLAUDE.md": "Be brief."}, agent=agent.config)
    agent.says(AUTHOR, "echo 90 > value.txt; echo first run", description="first")
    agent.says("# Version 1 has", "echo 70 > value.txt", description="second", notes="Lower is better.")
    agent.says("# Version 2 has", "echo 80 > value.txt", description="third")

    row = run(world)

    assert (row["status"], row["rounds"], row["description"], repo.read("value.txt")) == ("keep", 3, "second", "70\n")
    last = agent.model.requests[-1]
    assert "first run" in last.results[0]
    assert "score 100 -> 70" in last.prompt
    assert [str(last.body).count(part) for part in ("## Goal", "Use tabs.", "Be brief.")] == [1, 1, 1]
    assert row["cost_usd"] == pytest.approx(6 * agent.usd_a_turn)
    assert "Lower is better." in world.cli("notes", "app").stdout
    assert list(world.home.glob(agent.stored)) == []


@pytest.mark.slow
def test_an_agent_that_runs_out_of_money_is_asked_for_its_account(world, agent):
    world.app(agent=agent.config)
    dear = agent.shell("echo 90 > value.txt; sleep 0.3")  # Codex goes on until it is stopped, which takes a moment.
    dear = replace(dear, output_tokens=round(200 * 0.1 / agent.usd_a_turn))
    wraps_up = agent.turns.finish(description="the last words", notes="It is slow.")
    agent.model.on("# Wrap up", *[wraps_up] * 100)
    agent.model.on(AUTHOR, *[dear] * 100)

    row = run(world)

    assert (row["status"], row["description"]) == ("keep", "the last words")
    assert "It is slow." in world.cli("notes", "app").stdout
    assert 1.8 < row["cost_usd"] <= 2


@pytest.mark.slow
def test_an_agent_that_runs_out_of_time_is_asked_for_its_account(world, agent):
    world.app(agent=agent.config, time_limit_minutes=0.4)
    agent.model.on("# Wrap up", *[agent.turns.finish(description="the last words")] * 9)
    agent.model.on(AUTHOR, agent.shell(f"echo 90 > value.txt; {until_released()}"))

    row = run(world)

    assert (row["status"], row["description"]) == ("keep", "the last words")
    assert "the agent reached its time limit" in row["notes"]


def test_a_killed_conversation_is_not_left_among_the_users(world, agent):
    repo = world.app(agent=agent.config)
    users = world.home / agent.of_the_user
    users.parent.mkdir(parents=True, exist_ok=True)
    users.write_text("{}\n")
    agent.model.on(AUTHOR, agent.shell(until_released()))
    worker = world.spawn("run", "app", "-n", 1)
    world.wait_at()
    assert len(list(world.home.glob(agent.stored))) == 2
    worker.kill()
    worker.communicate()
    world.configure(world.project(repo))  # The agent that ran need not be the config's any more.

    world.cli("stop")

    assert (len(list(world.home.glob(agent.stored))), users.exists()) == (1, True)


@pytest.mark.slow
@pytest.mark.parametrize("is_set_by_wrapper", [False, True])
def test_a_folder_that_the_user_has_named_for_all_sessions_loses_nothing(world, model, is_set_by_wrapper):
    named = {"CLAUDE_CONFIG_DIR": str(world.claude_dir), "CLAUDE_CODE_PROJECT_DIR_NAME": "work"}
    agent = Claude.config
    if is_set_by_wrapper:
        wrapper = world.shared / "claude"
        exports = "".join(f"export {name}={value}\n" for name, value in named.items())
        wrapper.write_text(f'#!/bin/sh\n{exports}exec claude "$@"\n')
        wrapper.chmod(0o700)
        agent = agent | {"command": str(wrapper)}
    else:
        world.env |= named
    world.app(agent=agent)
    folder = world.claude_dir / "projects/work"
    (folder / "memory").mkdir(parents=True)
    (folder / "memory/MEMORY.md").write_text("The user likes tabs.\n")
    (folder / "mine.jsonl").write_text("{}\n")
    before = sorted(folder.parent.rglob("*"))
    model.on(AUTHOR, bash("echo 90 > value.txt"), finish(description="lower it"))

    assert run(world)["status"] == "keep"

    assert sorted(folder.parent.rglob("*")) == before


def test_in_the_sandbox_tests_can_serve_and_take_their_time_but_not_reach_tmux(world, model):
    world.app({"servers": SERVERS}, agent=Claude.config)
    world.tmux("new-session", "-d", "-s", "mine")
    commands = ["python3 servers", "echo $BASH_DEFAULT_TIMEOUT_MS", "tmux list-sessions"]
    model.on(AUTHOR, *map(bash, commands), finish(description="nothing"))

    run(world)

    served, timeout, sessions = model.requests[-1].results[:3]
    assert "both work" in served
    assert "600000" in timeout
    assert "mine" not in sessions


def test_with_no_sandbox_it_may_read_git_and_run_the_projects_commands_and_is_told_so(world, model):
    repo = world.repo(files=SAMPLE)
    check = "PYTHONPATH=$PWD sh check.sh && echo checked"
    world.configure(world.project(repo, benchmarks=[check]), agent=None, sandbox=False)
    commands = ["git log --oneline -3", "git diff main", "git show HEAD:value.txt", "sh bench.sh --quick", check]
    model.on(AUTHOR, *map(bash, commands), bash("python3 other.py"), finish(description="nothing"))

    row = run(world)

    log, _, shown, measured, checked = model.requests[-1].results[:5]
    assert ("first" in log, "100" in shown, "METRIC" in measured, checked) == (True, True, True, '"checked"')
    assert "You may run only these" in model.requests[0].prompt
    assert verdicts([row]) == [("discard", "no_change")], "one denial is no error"
    assert row["notes"] == ["the agent was denied Bash"]


def test_with_no_sandbox_git_is_still_only_for_reading(world, model):
    repo = world.repo(files=SAMPLE)
    world.configure(world.project(repo), agent=None, sandbox=False)
    commands = [f"git log --output={repo.path}/notes.txt", f"git diff --no-index /dev/null {world.config_file}"]
    model.on(AUTHOR, *map(bash, commands), finish(description="nothing"))

    run(world)

    assert repo.read("notes.txt") == "notes\n"
    assert "benchmarks" not in model.requests[-1].results[1]
