"""`autoresearchd mcp`, driven by the SDK's client and by Claude Code."""

import json
import subprocess
import sys
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pytest
from anyio.from_thread import start_blocking_portal
from harness import needs
from harness.model import tool
from harness.world import METRIC, SAMPLE, is_gone, says, until_released, verdicts, wait_for
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

SERVER = {"command": sys.executable, "args": ["-m", "autoresearchd", "mcp"]}
SLOW_CHECK = {"check.sh": f"if [ -e slow ]; then {until_released()}; fi\n"}


class Agent:
    """The SDK's client, for tests that do not await."""

    def __init__(self, portal, client):
        self._portal, self._client = portal, client
        self.progress = []

    def tools(self):
        return {each.name: each.input_schema for each in self._portal.call(self._client.list_tools).tools}

    def begin(self, name, **arguments):
        call = partial(self._client.call_tool, name, arguments, 90, self._note)
        return self._portal.start_task_soon(call)

    def call(self, name, **arguments):
        result = self.begin(name, **arguments).result()
        assert not result.is_error, result.content
        return result.structured_content

    def refusal(self, name, **arguments):
        result = self.begin(name, **arguments).result()
        assert result.is_error, result.content
        return result.content[0].text

    def edit(self, files, **arguments):
        """Open an experiment, and write `files` in its worktree."""
        worktree = Path(self.call("init_experiment", **arguments)["worktree"])
        for name, content in files.items():
            (worktree / name).write_text(content)
        return worktree

    async def _note(self, _step, _total, message):
        self.progress.append(message)


@contextmanager
def connected(world, cwd=None):
    errors = world.root / "server-errors"
    server = StdioServerParameters(**SERVER, env=world.env, cwd=cwd or world.home)
    with (
        errors.open("a") as errlog,
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(stdio_client(server, errlog))) as client,
    ):
        yield Agent(portal, client)
    assert "Traceback" not in errors.read_text()


def assert_at_rest(world, repo):
    wait_for(lambda: not world.processes(), lambda: f"the end of {world.command_lines()}")
    assert repo.leftovers() == []
    assert [row["id"] for row in world.rows("start")] == [row["id"] for row in world.rows("experiment")]


@pytest.mark.slow
def test_an_experiment_by_hand_gets_the_loops_verdict_whatever_the_caller_claims(world):
    repo = world.app(holdout='echo run >> "$SHARED/holdout"; sh bench.sh')
    world.cli("idea", "app", "lower the value")
    with connected(world) as agent:
        assert not {"status", "metric", "commit"} & agent.tools()["log_experiment"]["properties"].keys()
        opened = agent.call("init_experiment")
        assert (opened["id"], opened["base"], opened["unfinished"]) == (1, repo.tip(), None)
        assert "lower the value" in opened["prompt"] and "SHARED/holdout" not in opened["prompt"]
        worktree, rows = Path(opened["worktree"]), world.rows(None)
        (world.shared / "holdout").unlink()
        assert agent.call("run_experiment")["reason"] == "no_change"

        (worktree / "value.txt").write_text("90\n")
        (worktree / "test_value.py").write_text("assert True\n")
        advice = agent.call("run_experiment")
        assert (advice["passes"], advice["metric"]["after"], advice["not_run"]) == (True, 90, ["holdout"])
        assert world.rows(None) == rows and not (world.shared / "holdout").exists()
        assert "pair 1" in agent.progress

        (worktree / "value.txt").write_text("80\n")
        won = agent.call("log_experiment", description="lower it", learned="less is less")
        assert (won["status"], won["metric"]["after"], won["commit"]) == ("keep", 80, repo.tip())
        assert won["files"] == ["value.txt"] and "test_value.py" in Path(won["edits"]).read_text()
        assert (world.shared / "holdout").exists()

        agent.edit({"value.txt": "85\n"})
        lost = agent.call("log_experiment", description="a sure win", status="keep", metric=1)
        assert (lost["status"], lost["reason"]) == ("discard", "worse")
        agent.edit({"bench.sh": "echo METRIC score=1\n"})
        assert agent.call("log_experiment", description="cheat")["reason"] == "frozen_path"
    assert repo.subjects() == ["experiment: lower it", "first"] and repo.read("value.txt") == "80\n"
    assert [(row["reserved_usd"], row["idea"]) for row in world.rows("start")] == [(0, 1), (0, None), (0, None)]
    world.cli("audit")
    assert_at_rest(world, repo)


def test_clearing_begins_a_segment_and_the_dashboard_and_status_keep_every_row(world):
    repo = world.app()
    world.run(f"echo 120 > value.txt\n{says(description='an-early-loss')}")
    log = (world.state / "log.jsonl").read_text()
    with connected(world) as agent:
        agent.call("clear_experiments")
        assert "an-early-loss" not in agent.call("init_experiment")["prompt"]
        assert "under way" in agent.refusal("clear_experiments")
        [project] = agent.call("status")["projects"]
        assert (project["state"], project["experiments"]) == ("editing", 1)
        assert agent.call("abandon_experiment")["edits"] is None

        assert "an-early-loss" in Path(agent.call("export_dashboard")["path"]).read_text()
        assert agent.call("export_dashboard", project="app", path="out.html")["path"] == str(world.home / "out.html")
        assert "is not a report" in agent.refusal("export_dashboard", path="app/notes.txt")
    assert [row["segment"] for row in world.rows()] == [1, 2]
    assert (world.state / "log.jsonl").read_text().startswith(log) and repo.read("notes.txt") == SAMPLE["notes.txt"]


@pytest.mark.slow
def test_status_records_a_revert_that_the_user_made_with_git(world):
    repo = world.app()
    world.run("echo 90 > value.txt")
    repo.git("revert", "--no-edit", "HEAD")
    with connected(world) as agent:
        [project] = agent.call("status")["projects"]
    assert (project["kept"], world.rows("resolution")[-1]["status"]) == (0, "reverted")


@pytest.mark.slow
def test_the_lock_is_held_from_init_until_log_and_a_review_waits_for_it(world):
    repo = world.app(merge="review")
    world.run("echo 90 > value.txt")
    with connected(world) as agent:
        assert "init_experiment first" in agent.refusal("log_experiment", description="nothing")
        agent.edit({"value.txt": "80\n"})
        assert "has an open experiment" in agent.refusal("init_experiment")
        assert "already" in world.cli("run", "app", code=1).stderr
        assert "Noted" in world.cli("accept", "app", 1).stdout
        world.config_file.rename(aside := world.root / "config")
        assert agent.call("log_experiment", description="lower still")["status"] == "held"
        assert repo.read("value.txt") == "90\n"

        aside.rename(world.config_file)
        world.always(until_released())
        worker = world.spawn("run", "app", "-n", 1)
        world.wait_at()
        assert f"already, by process {worker.pid}" in agent.refusal("init_experiment")
        world.release()
        worker.communicate()


@pytest.mark.slow
@needs.agent("claude")
def test_money_is_reserved_for_a_critic_that_only_the_baselines_unit_turns_on(world, model):
    in_ms = {"bench.sh": 'echo "METRIC parse=$(cat value.txt) ms"'}
    world.app(in_ms, metric=METRIC | {"name": "parse"}, agent={"kind": "claude"})
    with connected(world) as agent:
        agent.call("init_experiment", project="app")
        assert agent.call("status")["budget"]["reserved_usd"] == 2
    assert world.json("config")["projects"][0]["critic"] is True


@pytest.mark.slow
def test_money_is_reserved_only_for_a_critic_or_a_judge_which_advice_never_calls(world):
    app, paper = world.repo(), world.repo("paper", {"paper.md": "A draft.\n"})
    projects = [
        world.project(app, critic=True),
        world.project(app, name="free"),
        world.project(paper, benchmarks=None, metric=None),
    ]
    world.configure(*projects, budget={"daily_usd": 4.2}, token_threshold={"context_remaining_pct": 99})
    world.always(f'touch "$SHARED/asked"\n{says(block=True, why="It games it.", cost_usd=2)}', role="critic")
    world.always(f'touch "$SHARED/asked"\n{says(winner="tie", why="Alike.", cost_usd=0.5)}', role="judge")
    with connected(world, cwd=paper.path) as agent:
        agent.edit({"paper.md": "A paper.\n"})
        agent.edit({"value.txt": "90\n"}, project="app")
        assert agent.call("status")["budget"]["reserved_usd"] == 4
        for name, step in (("app", "critic"), ("paper", "judge")):
            advice = agent.call("run_experiment", project=name)
            assert (advice["passes"], advice["not_run"]) == (True, [step])
        assert not (world.shared / "asked").exists()

        ends = [agent.call("log_experiment", project=name, description="x") for name in ("app", "paper")]
        assert [(end["reason"], end["cost_usd"]) for end in ends] == [("critic_blocked", 2), ("not_better", 0.5)]
        assert "budget: $1.70 left today" in agent.refusal("init_experiment", project="app")
        agent.call("init_experiment", project="free")
    assert [row["reserved_usd"] for row in world.rows("start")] == [2, 2, 0]


@pytest.mark.slow
def test_projects_that_cannot_be_driven_by_hand_are_refused_with_the_next_step(world):
    repo, data = world.repo(), world.home / "data.csv"
    data.write_text("1\n")
    sweep = {"kind": "sweep", "parameters": [{"file": "value.txt", "pattern": r"(\d+)", "values": [90, 100]}]}
    unfit = {
        "debug": {"mode": "debug", "metric": None, "goal": "Find bugs."},
        "security": {"mode": "security", "metric": None},
        "sweep": {"agent": sweep},
        "confirmatory": {"integrity": "confirmatory", "study_data": [str(data)], "analysis_plan": ["notes.txt"]},
    }
    broken = world.project(repo, name="broken", metric=METRIC | {"command": "echo no number here; exit 1"})
    world.configure(broken, *(world.project(repo, name=f"my-{name}", **keys) for name, keys in unfit.items()))
    with connected(world) as agent:
        for name in unfit:
            refusal = agent.refusal("init_experiment", project=f"my-{name}")
            assert refusal.count(name) == 3 and f"`autoresearchd run my-{name}`" in refusal
        assert world.rows(None) == []
        assert "no number here" in agent.refusal("init_experiment", project="broken")
        assert "Give `project`, one of: broken, my-debug" in agent.refusal("init_experiment")
        assert "Did you mean broken?" in agent.refusal("init_experiment", project="brokn")
        world.config_file.write_text("projects: 3\n")
        assert "projects" in agent.refusal("status")
    assert_at_rest(world, repo)


@pytest.mark.slow
def test_an_exploratory_project_gets_no_uncounted_measurement(world):
    repo = world.app(integrity="exploratory")
    with connected(world) as agent:
        agent.edit({"value.txt": "90\n"})
        assert "must be counted" in agent.refusal("run_experiment")
        assert agent.call("log_experiment", description="a variant")["branch"] == "exploratory/app"
    assert repo.subjects() == ["first"]


@pytest.mark.slow
def test_cancelled_advice_leaves_the_experiment_open_and_a_cancelled_verdict_closes_it(world):
    repo = world.app(SLOW_CHECK)
    with connected(world) as agent:
        worktree = agent.edit({"value.txt": "90\n", "slow": "1"})
        call = agent.begin("run_experiment")
        world.wait_at()
        call.cancel()
        wait_for(lambda: not world.processes("check.sh"), "the check to end")
        (worktree / "slow").rename(worktree / "quick")
        assert agent.call("run_experiment")["files"] == ["quick", "value.txt"]

        (world.shared / "at-go").unlink()
        (worktree / "quick").rename(worktree / "slow")
        call = agent.begin("log_experiment", description="slowly")
        world.wait_at()
        call.cancel()
        wait_for(world.rows, "the experiment's row")
        assert "+90" in Path(agent.call("init_experiment")["unfinished"]["edits"]).read_text()
    assert verdicts(world.rows()) == [("error", "interrupted")] * 2 and repo.subjects() == ["first"]
    cancelled = world.rows()[0]
    assert (cancelled["description"], cancelled["files"]) == ("slowly", ["slow", "value.txt"])
    assert_at_rest(world, repo)


@pytest.mark.parametrize("killed", [[], ["mcp"], ["hold", "mcp"]], ids=["disconnects", "server", "everything"])
@pytest.mark.slow
def test_a_client_that_goes_away_leaves_nothing_behind_but_its_edits_as_a_patch(world, killed):
    repo = world.app(critic=True, copy=[".env"], setup=["echo made > built"])
    repo.write({".env": "SECRET=1\n"})
    edits = {"value.txt": "90\n", "test_new.py": "assert True\n"}
    with connected(world) as agent:
        (agent.edit(edits) / "notes.txt").unlink()
        for word in killed:
            [process] = world.processes(word)
            process.kill()
    if "hold" in killed:
        world.cli("stop")  # As does any command that takes the project's lock.
    assert_at_rest(world, repo)
    [row] = world.rows()
    assert (row["status"], row["reason"], row["cost_usd"]) == ("error", "interrupted", 0)
    patch = row["detail"].split("its edits are saved in ~/")[1]
    assert "SECRET" not in (world.home / patch).read_text()
    repo.git("apply", world.home / patch)
    assert {name: repo.read(name) for name in edits} == edits
    assert not (repo.path / "notes.txt").exists() and not (repo.path / "built").exists()


@pytest.mark.slow
def test_edits_outlive_their_holder_and_those_that_fit_no_patch_stay_in_a_folder(world):
    repo = world.app()
    with connected(world) as agent:
        worktree = agent.edit({})
        [holder] = world.processes("hold")
        holder.kill()
        wait_for(lambda: is_gone(holder))
        (worktree / "value.txt").write_text("90\n")
        assert "Call init_experiment" in agent.refusal("log_experiment", description="too late")
        opened = agent.call("init_experiment")
        assert "+90" in Path(opened["unfinished"]["edits"]).read_text()

        inner = world.repo("inner", {"work.txt": "an hour's work\n"})
        inner.path.rename(Path(opened["worktree"]) / "inner")
        lost = agent.call("log_experiment", description="vendor it")
        assert lost["reason"] == "out_of_scope"
        agent.call("init_experiment")
    assert Path(lost["edits"], "inner/work.txt").read_text() == "an hour's work\n"
    assert repo.git("status", "--porcelain") == "" and repo.leftovers() == [Path(lost["edits"])]


def test_without_the_sdk_it_says_how_to_install_it(world):
    (world.shared / "sitecustomize.py").write_text("import sys\nsys.modules['mcp'] = None\n")
    done = world.cli("mcp", code=1, env=world.env | {"PYTHONPATH": str(world.shared)})
    assert "'.[mcp]'" in done.stderr and done.stdout == ""


@needs.agent("claude")
@pytest.mark.slow
def test_claude_code_lands_a_change_and_quits_with_another_open(world, model):
    repo = world.app()

    def ours(name, **arguments):
        return tool(f"mcp__autoresearch__{name}", **arguments)

    def write(name):
        return lambda _: tool("Write", file_path=str(next(world.worktrees.glob("exp-*")) / name), content="1\n")

    repo.commit({"bench.sh": "if [ -e fast ]; then echo METRIC score=90; else echo METRIC score=100; fi\n"})
    first = [ours("init_experiment"), write("fast"), ours("run_experiment"), ours("log_experiment", description="go")]
    model.on("Make it faster", *first, ours("init_experiment"), write("half-done"))
    claude = partial(subprocess.run, env=world.env, cwd=repo.path, stdin=subprocess.DEVNULL, check=True, timeout=120)
    claude(["claude", "mcp", "add", "--scope", "user", "autoresearch", "--", "autoresearchd", "mcp"])
    world.worktrees.mkdir(parents=True)
    may_edit = ["--permission-mode=acceptEdits", f"--add-dir={world.worktrees}"]
    claude(["claude", "-p", "Make it faster", *may_edit, "--allowedTools=mcp__autoresearch"])

    results = model.requests[-1].results
    assert json.loads(json.loads(results[2]))["passes"] and json.loads(json.loads(results[3]))["status"] == "keep"
    assert_at_rest(world, repo)
    assert verdicts(world.rows()) == [("keep", "improved"), ("error", "interrupted")]
    assert repo.subjects()[0] == "experiment: go" and "half-done" in world.saved(2, "edits.patch")
