"""Ideas, steering, questions, hooks and stop rules."""

import json
import sys
from pathlib import Path

import pytest
from harness.world import METRIC, SAMPLE, says, until_released, verdicts, wait_for

WIN, LOSE = "echo $((100 - N)) > value.txt", "echo $((100 + N)) > value.txt"
GO_ON = {"stuck": {"action": "continue"}, "rework": 0}
HOOKS = Path(__file__).parents[2] / "config" / "hooks"


def ideas(world):
    return {idea["id"]: idea["status"] for idea in world.json("idea", "app")}


@pytest.mark.slow
def test_the_life_cycle_of_ideas(world):
    repo = world.app(**GO_ON)
    assert "No ideas yet" in world.cli("idea", "app").stdout
    world.run(says(next="Batch the writes"))
    assert "Idea 2 is next" in world.cli("idea", "app", "Cache the $(tax) table!").stdout
    for text in ("Use threads", "Rename things", "Rewrite it in Rust", "use THREADS"):
        world.cli("idea", "app", *text.split())
    world.cli("idea", "app", "--park", 5)
    assert list(ideas(world).items()) == [*((n, "proposed") for n in (2, 3, 4, 1)), (5, "parked")]

    world.plan(f'echo "$PWD" > "$SHARED/where"; {until_released()}; {WIN}', first=2)
    run = world.spawn("run", "app", "-n", 1)
    world.wait_at()
    assert ideas(world)[2] == "selected"
    world.release()
    run.communicate()
    assert f"{world.worktrees}/exp-0002-cache-the-tax-table-app-" in (world.shared / "where").read_text()
    assert "Cache the $(tax) table!" in world.saved(2, "prompt.md")

    rows = world.run("exit 1", LOSE, "echo x > notes.txt", says(next="batch the writes"), says(next="None."))
    assert [row["idea"] for row in rows] == [3, 3, 4, 1, None]
    assert ideas(world) == {1: "tried", 2: "accepted", 3: "rejected", 4: "tried", 5: "parked"}
    assert "Leave these alone.\n\n- Rewrite it in Rust" in world.saved(7, "prompt.md")

    world.cli("idea", "app", "--free", 5)
    assert world.run("true")[0]["idea"] == 5
    world.cli("revert", "app", 2)
    assert ideas(world)[2] == "rejected"
    assert "Cache the $(tax) table!  (from you, tried in #2)" in world.cli("idea", "app").stdout
    assert "no idea 9" in world.cli("idea", "app", "--park", 9, code=1).stderr
    assert "Shorten it" in world.cli("idea", "app", "x" * 601, code=2).stderr
    assert repo.leftovers() == []


@pytest.mark.slow
def test_an_agents_idea_is_not_queued_if_it_has_failed_and_not_taken_in_a_doom_loop(world):
    world.app(**GO_ON)
    alike = {"description": "grow the buffer", "hypothesis": "a larger buffer helps"}
    nexts = ("Grow the buffer", "double the buffer", "triple the buffer")
    rows = world.run(*(f"{LOSE}\n{says(**alike, next=text)}" for text in nexts), "true")
    assert [row["idea"] for row in rows] == [None, None, 1, None]
    assert [(idea["text"], idea["status"]) for idea in world.json("idea", "app")] == [
        ("triple the buffer", "proposed"),
        ("double the buffer", "rejected"),
    ]


@pytest.mark.slow
def test_an_interrupted_experiment_gives_its_idea_back_and_its_worktree_is_removed(world):
    repo = world.app()
    world.cli("idea", "app", "Use a trie")
    world.plan(until_released())
    run = world.spawn("run", "app")
    world.wait_at()
    run.kill()
    run.communicate()
    world.cli("stop")
    assert (ideas(world), repo.leftovers()) == ({1: "proposed"}, [])


@pytest.mark.slow
def test_steering_reaches_a_running_loop_and_stays_until_cleared(world):
    world.app(stuck={"after": 99})
    world.plan(until_released())
    run = world.spawn("run", "app", "-n", 3)
    world.wait_at()
    world.cli("steer", "app", "Leave the parser alone.")
    world.cli("steer", "app", "Prefer", "small", "changes.")
    world.release()
    run.communicate()
    both = "- Leave the parser alone.\n- Prefer small changes."
    assert [both in world.saved(number, "prompt.md") for number in (1, 2, 3)] == [False, True, True]
    assert both in world.cli("steer", "app").stdout
    assert "steering: Leave the parser" in world.cli("status").stdout

    assert "needs some text" in world.cli("steer", "app", " ", code=2).stderr
    assert "--clear" in world.cli("steer", "app", "x" * 1990, code=1).stderr
    assert len(world.status()["steering"]) == 2
    world.cli("steer", "app", "--clear")
    world.run("true")
    assert "Steering" not in world.saved(4, "prompt.md")


@pytest.mark.slow
def test_a_question_shows_while_the_loop_goes_on_and_the_reply_reaches_the_next_prompt(world):
    repo = world.repo()
    world.configure(world.project(repo, stop={"experiments": 2}), notify=f"cat >> {world.shared}/events")
    world.always(says(question="May the API change?"))
    world.cli("start")
    wait_for(lambda: world.status()["state"] == "done", "both experiments")
    world.wait_on_screen("=autoresearch:0.1", "app asks, in #1")
    world.wait_on_screen(world.window(), "score: baseline 100, best 100", "2 experiments: 0 kept")
    world.cli("stop")

    assert world.status()["questions"] == [{"id": 1, "text": "May the API change?"}]
    assert "autoresearchd answer app --question 1 TEXT" in world.cli("status").stdout
    assert len((world.shared / "events").read_text().splitlines()) == 1
    assert "Open ones: 1" in world.cli("answer", "app", "--question", 2, "Yes", code=1).stderr
    assert "--question N" in world.cli("answer", "app", "yes, it may", code=2).stderr
    assert "resume" in world.cli("answer", "app", "--question", 1, "Only", "in v2.").stdout
    world.cli("resume", "app")
    world.run("true")
    assert "May the API change? Answer: Only in v2." in world.saved(3, "prompt.md")
    assert world.status()["questions"] == []


@pytest.mark.slow
def test_hooks_get_the_documented_line_and_their_output_is_advice(world):
    script = 'cat >> "$SHARED/$1"; echo "advice $1 ${ANTHROPIC_API_KEY-without keys}"; echo unseen >&2'
    hooks = {"before": "sh hook.sh before", "after": "sh hook.sh after"}
    repo = world.app({"hook.sh": script}, hooks=hooks, goal="Lower it.")
    world.env["ANTHROPIC_API_KEY"] = "sk-ant-dummy-key-for-tests"
    rows = world.run(f"{WIN}\n{says(description='cache', hypothesis='it is hot')}", "echo true > hook.sh")
    assert verdicts(rows) == [("keep", "improved"), ("discard", "frozen_path")]

    before, after = ([json.loads(line) for line in (world.shared / name).read_text().splitlines()] for name in hooks)
    assert [(each["event"], each["cwd"], each["next_run"]) for each in before] == [
        ("before", str(repo.path), number) for number in (1, 2)
    ]
    assert (before[0]["last_run"], before[1]["last_run"]) == (None, after[0]["run_entry"])
    run = after[0]["run_entry"]
    assert (run["run"], run["status"], run["metric"], run["asi"]["hypothesis"]) == (1, "keep", 99, "it is hot")
    assert after[0]["session"] == {
        "metric_name": "score",
        "metric_unit": "",
        "direction": "lower",
        "baseline_metric": 100,
        "best_metric": 99,
        "run_count": 1,
        "goal": "Lower it.",
    }
    assert "advice after" not in world.saved(1, "prompt.md")
    assert "advice before without keys\n\nadvice after without keys\n\n" in world.saved(2, "prompt.md")


@pytest.mark.slow
def test_a_hook_that_fails_or_hangs_stops_nothing(world):
    world.app(hooks={"before": "echo half-done; exit 3", "after": "sleep 600"})
    world.plan(WIN)
    output = world.cli("run", "app", "-n", 1).stdout
    assert "before hook failed (3)" in output
    assert "after hook was ended after 30 seconds" in output
    assert "half-done" not in world.saved(1, "prompt.md")
    assert (verdicts(world.rows()), world.processes("sleep")) == ([("keep", "improved")], [])


@pytest.mark.slow
def test_the_example_hooks_work(world):
    journal = world.home / "wins.md"
    hooks = {
        "before": f"sh {HOOKS}/before-hot-files.sh",
        "after": f"{sys.executable} {HOOKS}/after-journal.py {journal}",
    }
    world.app(hooks=hooks, **GO_ON)
    world.run(f"{WIN}\n{says(description='cache')}", "touch broken", "true")
    assert journal.read_text().endswith(" #1 cache: score 99.0, from 100.0 at first\n")
    assert all(part in world.saved(3, "prompt.md") for part in ("1 value.txt", "Experiment 2 broke the checks"))


@pytest.mark.slow
def test_on_stopping_it_prints_baseline_best_counts_and_reason(world):
    repo = world.app(metric=METRIC | {"target": 97}, **GO_ON)
    world.plan(WIN, f"{LOSE}\n{says(cost_usd=0.5)}", "exit 1", WIN)
    assert world.cli("run", "app").stdout.splitlines()[-4:-1] == [
        "score: baseline 100, best 96 (#4)",
        "4 experiments: 2 kept, 1 in error, 1 discarded; $0.50 spent",
        "app is done: reached metric.target: score is 96",
    ]
    assert "best 96 (#4)" in world.cli("status").stdout

    world.configure(world.project(repo, metric=METRIC | {"target": 50}, stop={"without_gain": 2}, **GO_ON))
    assert "2 experiments without a gain" in world.cli("run", "app").stdout
    world.cli("revert", "app", 4)
    assert "1 kept, 1 reverted" in world.cli("run", "app").stdout
    assert len(world.rows()) == 6


def test_a_benchmark_that_crashes_goes_back_to_the_agent(world):
    world.app({"bench.sh": '[ -e crash ] && { echo "Segfault in table.c"; exit 139; }; echo "score=$(cat value.txt)"'})
    world.always("grep -q 'Segfault in table.c' && rm crash", role="rework")
    assert verdicts(world.run(f"{WIN}; touch crash")) == [("keep", "improved")]


def test_a_hook_or_notify_script_is_frozen_under_its_full_path_too(world):
    repo = world.repo(files=SAMPLE | {"hook.sh": "true", "tell.sh": "true"})
    world.configure(world.project(repo, hooks={"after": "sh ~/app/hook.sh"}), notify="sh $HOME/app/tell.sh")
    rows = world.run(f"{WIN}; echo id >> hook.sh", f"{WIN}; echo id >> tell.sh")
    assert [row["reason"] for row in rows] == ["frozen_path"] * 2
    assert "hook.sh, tell.sh" in world.saved(1, "prompt.md")
