"""The gate: context, hours, the plan's quota and the day's budget."""

import json
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta

import pytest
from harness.model import DUMMY_LOGIN
from harness.world import METRIC, says, until_released, wait_for

from autoresearchd.claude_code import sessions

HOUR, DAY = 3600, 86400


@pytest.fixture
def transcript(world, monkeypatch):
    """Also lets this process note sessions in the world, as the hook and the status line do."""
    monkeypatch.setenv("HOME", str(world.home))
    return world.root / "session.jsonl"


def reply(tokens, model="claude", **fields):
    usage = {"input_tokens": 10, "cache_creation_input_tokens": 90, "cache_read_input_tokens": tokens - 100}
    return json.dumps({"type": "assistant", "message": {"model": model, "usage": usage}, **fields}) + "\n"


def about(transcript):
    return {"session_id": transcript.stem, "transcript_path": str(transcript)}


def append(transcript, text):
    with transcript.open("a") as file:
        file.write(text)


def context_left(world):
    return world.json("status")["context_remaining_pct"]


def reasons(world):
    return world.json("status")["gate"]["reasons"]


def clock(moment):
    return f"{datetime.fromtimestamp(moment, UTC):%H:%M}"


def test_context_comes_from_the_end_of_a_huge_transcript(world, transcript):
    world.app()
    sessions.note_start(about(transcript))
    assert context_left(world) == 100

    with transcript.open("wb") as file:
        file.truncate(500 << 20)
    result = json.dumps({"type": "user", "message": {"content": reply(100) + "x" * (3 << 20)}})
    noise = reply(1000, isSidechain=True) + reply(100, "<synthetic>") + result + "\n" + reply(1000)[:-9]
    append(transcript, "\n" + reply(20_000) + reply(118_000) + noise)
    assert context_left(world) == 41
    assert "context: 41% left, needs more than 60%; opens when" in world.cli("run", "app", code=1).stderr
    assert world.rows(None) == []

    append(transcript, "\n" + reply(300_000))
    assert context_left(world) == 25
    append(transcript, reply(450_000))
    assert context_left(world) == 55
    append(transcript, json.dumps({"type": "system", "subtype": "compact_boundary"}) + "\n")
    assert context_left(world) == 100


def test_the_status_lines_figure_is_exact_and_the_latest_session_counts(world, transcript):
    world.app()
    transcript.write_text(reply(180_000))
    drawn = about(transcript) | {"context_window": {"remaining_percentage": 60}}
    sessions.note_status_line(drawn)
    assert reasons(world)[0].startswith("context: 60% left, needs more than 60%")

    sessions.note_start(about(transcript.with_stem("newer")))
    sessions.note_status_line(drawn)  # A redraw is no activity.
    sessions.note_status_line({"session_id": [], "context_window": {"remaining_percentage": "x"}, "rate_limits": 3})
    assert context_left(world) == 100


def test_a_models_window_is_remembered_from_another_sessions_status_line(world, transcript):
    world.app()
    drawn = {"model": {"id": "claude[400k]"}, "context_window": {"context_window_size": 400_000}}
    sessions.note_status_line(about(transcript.with_stem("earlier")) | drawn)
    transcript.write_text(reply(100_000))
    sessions.note_start(about(transcript))
    assert context_left(world) == 75


def test_an_idle_session_does_not_count(world, transcript, monkeypatch):
    world.app()
    for minutes, expected in ((29, 10), (31, 100)):
        then = time.time() - 60 * minutes
        with monkeypatch.context() as patch:
            patch.setattr(time, "time", lambda then=then: then)
            sessions.note_start(about(transcript))
            sessions.note_status_line(about(transcript) | {"context_window": {"remaining_percentage": 10}})
        assert context_left(world) == expected


@pytest.mark.slow
def test_no_tmux_session_until_the_gate_opens_and_then_each_experiment_looks_again(world, transcript, monkeypatch):
    world.app()
    world.always(f"echo 80 > value.txt; {until_released()}")
    transcript.write_text(reply(150_000))
    with subprocess.Popen([sys.executable, "-c", "open(0).read()"], stdin=subprocess.PIPE, env=world.env) as claude:
        monkeypatch.setenv("CLAUDE_PID", str(claude.pid))
        sessions.note_start(about(transcript))
        assert "closed. context: 25% left" in world.cli("start").stdout
        assert world.status()["state"] == "waiting"
        assert world.windows() == {}
        claude.stdin.close()
        world.wait_at()  # While nothing has reaped it yet.

    monkeypatch.delenv("CLAUDE_PID")
    sessions.note_start(about(transcript))
    world.release()

    wait_for(world.rows, "the experiment")
    world.wait_on_screen(world.window(), "waiting", "context: 25% left", "if it stays idle")
    world.wait_on_screen("=autoresearch:0.1", "context: 25% left")
    assert len(world.rows("start")) == 1


@pytest.mark.parametrize(("hours", "is_open"), [("22:00-07:00", False), ("09:00-17:00", True), ("10:00-07:00", True)])
def test_hours_are_local(world, hours, is_open):
    world.configure(world.project(world.repo()), hours=hours)
    assert reasons(world) == ([] if is_open else [f"hours: experiments start only in {hours}; opens at {hours[:5]}"])


@pytest.fixture
def on_plan(world, transcript):
    """A subscriber's project. The function returned notes the plan's windows, as (used, resets)."""
    world.env |= {"CLAUDE_CODE_OAUTH_TOKEN": DUMMY_LOGIN, "TZ": "UTC"}

    def note(**windows):
        limits = {name: {"used_percentage": used, "resets_at": resets} for name, (used, resets) in windows.items()}
        sessions.note_status_line(about(transcript) | {"rate_limits": limits})

    return note


def test_the_user_keeps_their_share_until_the_window_resets(world, on_plan, monkeypatch):
    world.configure(world.project(world.repo()), agent=None)
    resets = time.time() + HOUR
    on_plan(five_hour=(70, resets))
    (reason,) = reasons(world)
    assert reason.startswith("quota: 30% of the 5-hour window left, needs more than 30%; opens ")
    assert reason.endswith(clock(resets))

    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: resets - 3 * HOUR)
        on_plan(five_hour=(99, resets - 2 * HOUR))
    status = world.json("status")
    assert (status["gate"]["open"], status["quota"]) == (True, [])


def test_pace_leaves_as_much_of_the_week_as_is_to_come(world, on_plan):
    project, resets = world.project(world.repo()), int(time.time()) + 5 * DAY
    world.configure(project, agent=None)
    on_plan(seven_day=(25, resets))
    assert reasons(world) == []

    on_plan(seven_day=(50, resets))
    (reason,) = reasons(world)
    assert "50% of the weekly window left" in reason
    assert reason.endswith(clock(resets - 3.5 * DAY))

    world.configure(project, agent=None, token_threshold={"pace": False})
    assert reasons(world) == []


@pytest.mark.parametrize("agent", [{"kind": "command", "command": "true"}, {"billing": "api"}])
def test_the_quota_binds_only_projects_on_the_plan(world, on_plan, agent):
    world.configure(world.project(world.repo()), world.project(world.repo("other"), agent=agent), agent=None)
    on_plan(five_hour=(100, time.time() + HOUR))

    assert reasons(world) == []
    assert "quota: 0%" in world.cli("run", "app", code=1).stderr


def spend(world, dollars, ago=timedelta()):
    when = (datetime.now(UTC) - ago).isoformat()
    row = {"v": 1, "type": "experiment", "time": when, "project": "old", "id": 1, "status": "discard"}
    world.state.mkdir(exist_ok=True)
    append(world.state / "log.jsonl", json.dumps(row | {"cost_usd": dollars}) + "\n")


def test_once_the_quota_is_known_only_a_written_cap_applies(world, on_plan):
    project = world.project(world.repo())
    world.configure(project, agent=None)
    spend(world, 40)
    assert reasons(world) == ["budget: $0.00 left today, needs $2.00 for an experiment; opens at midnight"]

    on_plan(five_hour=(10, time.time() + HOUR))
    shown = world.cli("status").stdout
    for fact in ("Gate     open", "list prices that nobody pays", "90% of the 5-hour window left", "no daily cap"):
        assert fact in shown

    world.configure(project, agent=None, budget={"daily_usd": 30})
    assert reasons(world)[0].startswith("budget: $0.00 left today")


def test_the_threshold_counts_only_today(world):
    world.configure(world.project(world.repo()), token_threshold={"api_budget_usd": 5})
    spend(world, 100, timedelta(days=2))
    spend(world, 9.99)
    assert reasons(world) == []
    spend(world, 0.01)
    assert reasons(world) == ["budget: $5.00 left today, needs more than $5.00; opens at midnight"]


@pytest.mark.slow
def test_eight_projects_racing_for_five_and_a_half_dollars_run_five(world):
    repo, names = world.repo(), [f"p{number}" for number in range(8)]
    projects = [
        world.project(repo, name=name, verify_isolation=False, metric=METRIC | {"slow": True}) for name in names
    ]
    world.configure(*projects, budget={"daily_usd": 5.5, "experiment_usd": 1}, sandbox=False)
    world.always(f"{until_released()}\n{says(cost_usd=1)}")

    workers = [world.spawn("run", name) for name in names]
    wait_for(lambda: sum(worker.poll() is not None for worker in workers) == 3, "three to be turned away")
    assert world.json("status")["budget"]["reserved_usd"] == 5
    world.release()

    assert all("budget: $0.50 left today" in worker.communicate()[1] for worker in workers)
    assert len(world.rows("start")) == 5
    assert [row["cost_usd"] for row in world.rows()] == [1] * 5


@pytest.mark.slow
def test_a_reservation_survives_a_crash_and_is_charged_whole(world):
    world.configure(world.project(world.repo()), budget={"daily_usd": 3})
    world.always(until_released())
    worker = world.spawn("run", "app")
    world.wait_at()
    worker.kill()
    worker.communicate()

    assert world.json("status")["budget"]["remaining_usd"] == 1
    assert "budget: $1.00 left today" in world.cli("run", "app", code=1).stderr
    assert [(row["reason"], row["cost_usd"]) for row in world.rows()] == [("interrupted", 2)]


@pytest.mark.slow
def test_a_scarce_budget_is_shared_in_turn(world):
    """There is money for nine experiments, but only for one at a time. Neither a pause nor a failure upsets it."""
    names = ["one", "two", "three", "paused"]
    projects = [world.project(world.repo(name)) for name in names]
    world.configure(*projects, budget={"daily_usd": 2.08, "experiment_usd": 2}, poll_seconds=0.1)
    world.cli("pause", "paused")
    world.plan(f"{until_released()}; {says(cost_usd=0.01)}\nexit 1", project="two")
    world.always(f"{until_released()}; echo $((100 - N)) > value.txt\n{says(cost_usd=0.01)}")
    world.cli("start")
    wait_for(lambda: sorted(name[-1] for name in world.windows() if " " in name) == ["=", "~", "~"], world.windows)
    world.release()
    wait_for(lambda: len(world.rows()) == 9, world.rows)
    order = [row["project"] for row in world.rows()]
    assert sorted(order[:3]) == sorted(names[:3])
    assert sorted(order.count(name) for name in names) == [0, 3, 3, 3]
