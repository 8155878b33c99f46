"""One experiment through `run`: what the agent gets, what is judged, and what is recorded."""

import json
import re

import pytest
from harness.world import SAMPLE, says, until_released, verdicts

WIN = "echo 90 > value.txt"
MONEY = ("limit_usd", "spent_usd", "reserved_usd", "remaining_usd")


@pytest.mark.slow
def test_a_winner_is_one_commit_with_its_evidence(world):
    repo = world.app()
    base = repo.tip()
    (row,) = world.run(f"{WIN}\n{says(description='cache the table', hypothesis='lookups repeat', cost_usd=0.42)}")

    assert (row["v"], row["id"], row["status"], row["reason"]) == (1, 1, "keep", "improved")
    assert (row["base"], row["commit"], row["files"], row["cost_usd"]) == (base, repo.tip(), ["value.txt"], 0.42)
    assert {key: row["metric"][key] for key in ("name", "before", "after", "runs")} == {
        "name": "score",
        "before": 100,
        "after": 90,
        "runs": 4,
    }
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", row["time"])
    message = repo.git("log", "-1", "--format=%B")
    assert message.startswith("experiment: cache the table\n\nscore 100 -> 90, gain +10.0%, 4 runs")
    assert "4 runs" in message
    assert repo.git("rev-parse", "main^") == base
    assert repo.git("status", "--porcelain") == ""
    assert repo.leftovers() == []
    assert [each["type"] for each in world.rows(None)] == [
        "baseline",
        "readings",
        "start",
        "readings",
        "landing",
        "experiment",
    ]
    assert len(json.loads(world.saved(1, "json"))["comparisons"][0]["samples"]) == 4
    assert "+90" in world.saved(1, "patch")
    assert world.state.stat().st_mode & 0o777 == 0o700

    shown = world.cli("show", "app", "1").stdout
    assert all(part in shown for part in ("lookups repeat", "100 100", "$0.42", "+90"))
    assert "cache the table" in world.cli("log").stdout
    assert world.json("log", "app") == [row]
    assert world.json("status")["budget"]["remaining_usd"] == 9.58


@pytest.mark.slow
def test_the_ladder_names_the_first_check_that_fails(world):
    repo = world.app(scope=["*.txt", "broken", "*.sh"], max_files=2, max_lines=20, rework=0, stuck={"after": 99})
    cases = {
        "true": "no_change",
        f"{WIN}; echo 'echo METRIC score=1' > bench.sh; touch outside": "frozen_path",
        f"{WIN}; touch outside": "out_of_scope",
        f"{WIN}; touch a.txt b.txt": "too_large",
        f"{WIN}; seq 30 > notes.txt": "too_large",
        f"{WIN}; touch broken": "checks_failed",
        "echo fast > value.txt": "metric_error",
        "echo 110 > value.txt": "worse",
        "echo more >> notes.txt": "not_better",
        "echo 110 >value.txt": "duplicate",
    }
    rows = world.run(*cases)
    assert verdicts(rows) == [("discard", reason) for reason in cases.values()]
    assert rows[0]["commit"] is None
    assert [row["metric"] is not None for row in rows] == [False] * 7 + [True, True, False]
    assert "it is broken" in rows[5]["detail"]
    assert repo.subjects() == ["first"]
    world.cli("audit")


@pytest.mark.slow
def test_the_prompt_carries_goal_limits_and_history(world):
    world.app(goal="Make the tax table smaller.", scope=["*.txt", "broken"], frozen=["notes.txt"], rework=0)
    world.run(
        f"{WIN}\n{says(description='drop a column')}",
        f"touch broken\n{says(description='drop the index', learned='the index is needed')}",
        f"exit 3\n{says(description='never seen')}",
        'cat > "$SHARED/prompt"; echo "$AUTORESEARCH_PROJECT $AUTORESEARCH_ROLE $PWD" > "$SHARED/env"',
    )
    prompt = (world.shared / "prompt").read_text()
    assert prompt == world.saved(4, "prompt.md")
    expected = ["Make the tax table smaller.", "*.txt", "notes.txt, bench.sh, check.sh", "`score`", "Lower is better"]
    expected += ["stands at 90", "#1 (keep, improved): drop a column", "check: it is broken", "the index is needed"]
    assert [part for part in expected if part not in prompt] == []
    assert "#3" not in prompt
    assert re.fullmatch(rf"app edit {world.worktrees}/exp-0004-[\w-]+\n", (world.shared / "env").read_text())


def test_the_users_own_instructions_are_used_and_the_prompt_is_bounded(world):
    world.app(goal="é" * 50_000)
    (world.claude_dir / "skills/autoresearch").mkdir(parents=True)
    (world.claude_dir / "skills/autoresearch/loop.md").write_text("Always measure twice. " * 5000)
    world.run("true")
    prompt = world.saved(1, "prompt.md")
    assert "Always measure twice." in prompt
    assert "## Limits" in prompt
    assert len(prompt.encode()) <= 16_000


@pytest.mark.slow
def test_edits_made_before_the_time_limit_are_judged_and_cost_the_whole_cap(world):
    world.app(time_limit_minutes=0.05)
    (row,) = world.run(f"{WIN}; sleep 600")
    assert (row["status"], row["cost_usd"], row["notes"]) == ("keep", 2.0, ["the agent reached its time limit"])


@pytest.mark.slow
def test_a_failed_check_goes_back_to_the_agent_once(world):
    repo = world.app()
    world.plan(f"grep -q 'it is broken' && rm broken\n{says(cost_usd=0.25)}", "echo more > notes.txt", role="rework")
    rows = world.run(
        f"{WIN}; touch broken\n{says(description='idea', cost_usd=0.5)}", "echo 80 > value.txt; touch broken"
    )
    assert verdicts(rows) == [("keep", "improved"), ("discard", "checks_failed")]
    assert (rows[0]["description"], rows[0]["cost_usd"], rows[0]["files"]) == ("idea", 0.75, ["value.txt"])
    assert world.saved(2, "output.txt").count("--- rework ---") == 1
    assert repo.read("value.txt") == "90\n"


@pytest.mark.slow
def test_wall_time_is_the_metric_by_default(world):
    world.app({"delay": "0.25", "work.sh": "sleep $(cat delay)"}, benchmarks=["sh work.sh"], metric=None, critic=False)
    (row,) = world.run("echo 0 > delay")
    assert verdicts([row]) == [("keep", "improved")]
    assert row["metric"]["before"] >= 0.25
    assert row["metric"]["after"] < row["metric"]["before"]


@pytest.mark.slow
def test_higher_can_be_better_and_a_baseline_may_be_zero_or_below(world):
    world.app({"value.txt": "-2"}, metric={"name": "score", "command": "sh bench.sh", "direction": "higher"})
    rows = world.run(*(f"echo {value} > value.txt" for value in ("-3", "0", "-1e-3", "+1.5E1")))
    assert [row["reason"] for row in rows] == ["worse", "improved", "worse", "improved"]
    assert rows[3]["metric"]["after"] == 15


@pytest.mark.slow
def test_stop_rules_end_the_run_and_resume_grants_the_same_again(world):
    world.app(stop={"experiments": 2}, stuck={"after": 99})
    assert "stop.experiments" in world.cli("run", "app").stdout
    world.cli("run", "app")
    assert (len(world.rows()), world.status()["state"]) == (2, "done")
    world.cli("resume", "app")
    world.cli("run", "app")
    assert len(world.rows()) == 4


@pytest.mark.slow
def test_the_other_stop_rules(world):
    repo = world.app(stop={"without_gain": 2})
    world.plan("true", WIN)
    assert "2 experiments without a gain" in world.cli("run", "app").stdout
    assert len(world.rows()) == 4

    world.configure(world.project(repo, stop={"hours": 1e-9}))
    assert "stop.hours" in world.cli("run", "app").stdout

    world.configure(
        world.project(repo, metric={"name": "score", "command": "sh bench.sh", "direction": "lower", "target": 70})
    )
    world.always("echo $((100 - 5 * N)) > value.txt")
    assert "reached metric.target" in world.cli("run", "app").stdout
    assert repo.read("value.txt") == "70\n"


@pytest.mark.slow
def test_the_budget_is_reserved_then_settled(world):
    repo = world.repo()
    world.configure(world.project(repo), budget={"daily_usd": 3, "experiment_usd": 2})
    world.always(f"{until_released()}\n{says(cost_usd=0.75)}")
    run = world.spawn("run", "app")
    world.wait_at()
    status = world.json("status")
    assert [status["budget"][key] for key in MONEY] == [3, 0, 2, 1]
    assert status["projects"][0]["state"] == "editing"
    assert "being run already" in world.cli("run", "app", code=1).stderr

    world.release()
    assert "budget" in run.communicate()[1]
    assert (run.returncode, len(world.rows())) == (1, 2)
    status = world.json("status")
    assert [status["budget"][key] for key in MONEY] == [3, 1.5, 0, 1.5]
    assert not status["gate"]["open"]


@pytest.mark.slow
def test_a_failing_baseline_blocks_before_any_agent_runs(world):
    repo = world.app({"check.sh": "cat untracked.cfg"})
    repo.write({"untracked.cfg": "only in the user's checkout"})
    message = world.cli("run", "app", code=1).stderr
    assert all(part in message for part in ("sh check.sh", "untracked.cfg: No such file", "`copy`"))
    assert (world.rows("start"), world.status()["state"], repo.leftovers()) == ([], "blocked", [])

    world.configure(world.project(repo, copy="untracked.cfg"))
    assert verdicts(world.run(WIN)) == [("keep", "improved")]


@pytest.mark.slow
def test_a_name_that_now_means_another_repository_is_blocked(world):
    world.app()
    world.run(WIN)
    other = world.repo("other", SAMPLE | {"notes.txt": "another project"})
    world.configure(world.project(other, name="app"))
    assert "unrelated repository" in world.cli("run", "app", code=1).stderr


@pytest.mark.slow
def test_notify_gets_one_event_for_a_win_a_question_and_a_block(world):
    repo = world.repo()
    world.configure(world.project(repo), notify=f"cat >> {world.shared}/events")
    world.run(WIN, says(question="May the API change?"))
    repo.commit({"broken": ""})
    world.cli("run", "app", code=1)
    events = [json.loads(line) for line in (world.shared / "events").read_text().splitlines()]
    assert [(event["event"], event["project"]) for event in events] == [
        ("win", "app"),
        ("question", "app"),
        ("blocked", "app"),
    ]


def test_mistakes_on_the_command_line_name_the_next_step(world):
    world.app()
    assert "Did you mean app?" in world.cli("run", "apps", code=2).stderr
    assert "no finished experiment #7" in world.cli("show", "app", "7", code=1).stderr
    assert "not a number" in world.cli("show", "app", "x", code=2).stderr
    assert "not stuck" in world.cli("answer", "app", "skip", code=1).stderr
    assert "daemon is not running" in world.cli("attach", code=1).stderr


def test_a_cost_that_is_unclear_is_the_whole_reservation(world):
    world.app(stuck={"after": 99})
    untidy = """printf '{"description": "a\\tb \\\\ud83d", "cost_usd": 0.5}'"""
    rows = world.run(untidy, """echo '{"cost_usd": NaN}'""", """echo '{"cost_usd": 0.5'""", "kill -SEGV $$", "exit 1")
    assert [row["cost_usd"] for row in rows] == [0.5, 2, 2, 2, 0]
