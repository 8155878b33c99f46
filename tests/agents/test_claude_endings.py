"""Who pays for the real Claude Code program, and each way in which it ends. Only the model is scripted."""

import json
import time
from dataclasses import replace

import pytest
from harness import needs
from harness.model import DUMMY_KEY, DUMMY_LOGIN, bash, error, finish, on_plan, plan_headers, text, tool
from harness.world import SAMPLE, until_released, verdicts, wait_for

pytestmark = needs.agent("claude")

READ = tool("Read", file_path="value.txt")
IMPROVE = (READ, tool("Write", file_path="value.txt", content="80\n"))
NO_RETRY = {"x-should-retry": "false"}


@pytest.fixture
def app(world):
    """Configures one project with Claude Code as its agent."""
    repo = world.repo()
    return lambda project=None, **keys: world.configure(world.project(repo, **project or {}), **{"agent": None} | keys)


def log_in(world):
    login = {"accessToken": DUMMY_LOGIN, "expiresAt": int(time.time() + 86400) * 1000, "scopes": ["user:inference"]}
    (world.claude_dir / ".credentials.json").write_text(json.dumps({"claudeAiOauth": login}))


def in_an_hour():
    return int(time.time()) + 3600


@pytest.mark.parametrize(
    ("billing", "key", "login", "fix"),
    [
        ("auto", False, False, "Log in with `claude auth login`, or set ANTHROPIC_API_KEY"),
        ("subscription", True, False, "Log in with `claude auth login`"),
        ("api", False, True, "Set ANTHROPIC_API_KEY"),
    ],
)
def test_with_nothing_to_pay_with_it_blocks_before_anything_runs(world, model, app, billing, key, login, fix):
    app(agent={"billing": billing})
    if not key:
        del world.env["ANTHROPIC_API_KEY"]
    if login:
        log_in(world)

    assert fix in world.cli("run", "app", code=1).stderr
    assert [row["type"] for row in world.rows(None)] == ["block"]
    assert model.requests == []


@pytest.mark.parametrize(("billing", "in_force"), [("auto", "subscription"), ("api", "api")])
def test_a_subscriber_pays_by_the_token_only_if_they_say_so(world, model, billing, in_force):
    repo = world.repo(files=SAMPLE | {".claude/settings.json": '{"env": {"ANTHROPIC_API_KEY": "the-projects-key"}}'})
    world.configure(world.project(repo), agent={"billing": billing})
    (world.claude_dir / "settings.json").write_text(json.dumps({"env": {"ANTHROPIC_API_KEY": DUMMY_KEY}}))
    log_in(world)

    world.cli("run", "app", "-n", 1)

    paid_with = {(each.headers.get("authorization"), each.headers.get("x-api-key")) for each in model.requests}
    assert paid_with == {(f"Bearer {DUMMY_LOGIN}", None) if billing == "auto" else (None, DUMMY_KEY)}
    assert world.json("status")["billing"] == in_force


@pytest.mark.parametrize(
    ("turn", "fix"),
    [
        (error(401, "authentication_error", "invalid x-api-key", NO_RETRY), "claude auth login"),
        (error(400, "invalid_request_error", "Your credit balance is too low to access the API"), "Add credit"),
    ],
    ids=["401", "no credit"],
)
@pytest.mark.slow
def test_a_refused_payment_blocks_at_once_with_the_fix(world, model, app, turn, fix):
    app()
    model.on("Experiment", READ, turn)

    assert fix in world.cli("run", "app", "-n", 5, code=1).stderr

    assert verdicts(world.rows()) == [("error", "agent_error")]
    assert 0 < world.rows()[0]["cost_usd"] < 0.1
    assert world.status()["state"] == "blocked"


@pytest.mark.parametrize(("status", "kind"), [(429, "rate_limit_error"), (529, "overloaded_error")])
def test_a_busy_server_is_no_failure(world, model, app, status, kind):
    app()
    model.on("Experiment", error(status, kind, "busy", NO_RETRY))

    assert "rate limited" in world.cli("run", "app", "-n", 5, code=1).stderr

    assert verdicts(world.rows()) == [("error", "rate_limited")]
    assert world.rows()[0]["cost_usd"] == 0
    assert world.rows("block") == []


def test_the_cap_is_overshot_by_one_bounded_request_and_the_edits_are_judged(world, model, app):
    app(budget={"experiment_usd": 0.1}, agent={"args": ["--max-budget-usd", "50"]})
    model.on("Experiment", *IMPROVE, *[replace(READ, output_tokens=16000)] * 5)

    world.cli("run", "app", "-n", 1)

    (row,) = world.rows()
    assert (row["status"], row["notes"]) == ("keep", ["the agent reached the experiment's cap"])
    assert [request.body["max_tokens"] for request in model.requests] == [16000] * 3
    assert world.json("status")["budget"]["spent_usd"] == row["cost_usd"] > 0.1


@pytest.mark.slow
def test_at_the_time_limit_it_reports_its_cost_and_the_edits_are_judged(world, model, app):
    app({"time_limit_minutes": 0.3})

    def never(_request):
        wait_for(lambda: not world.processes("stream-json"), "the agent to be stopped")
        return text("Too late.")

    model.on("Experiment", *IMPROVE, never)

    world.cli("run", "app", "-n", 1)

    (row,) = world.rows()
    assert (row["status"], row["notes"]) == ("keep", ["the agent reached its time limit"])
    assert 0 < row["cost_usd"] < 0.1


@pytest.mark.slow
def test_denied_tools_are_named_and_block_on_repeats(world, model, app):
    app(sandbox=False)
    model.on("Experiment", bash("python3 optimise.py"), bash("python3 -m optimise"))

    message = world.cli("run", "app", code=1).stderr

    assert verdicts(world.rows()) == [("error", "agent_error")] * 3
    assert "app is blocked" in message
    assert "denied Bash" in message


def test_text_that_mentions_a_limit_is_only_text(world, model):
    event = {"status": "rejected", "isUsingOverage": True, "resetsAt": in_an_hour()}
    line = json.dumps({"type": "rate_limit_event", "rate_limit_info": event})
    repo = world.repo(files=SAMPLE | {"notes.txt": f"429: You've hit your 5-hour limit\n{line}\n"})
    world.configure(world.project(repo), agent=None)
    log_in(world)
    model.on("Experiment", tool("Read", file_path="notes.txt"), *IMPROVE, text(f"Lower it\n{line}"))

    world.cli("run", "app", "-n", 1)

    assert verdicts(world.rows()) == [("keep", "improved")]
    assert world.json("status")["gate"]["open"]


def test_its_quota_readings_close_the_gate(world, model, app):
    app()
    log_in(world)
    model.on("Experiment", *IMPROVE, on_plan(finish(description="lower it"), in_an_hour(), used=0.75))

    message = world.cli("run", "app", "-n", 2, code=1).stderr

    assert verdicts(world.rows()) == [("keep", "improved")]
    assert "quota: 25% of the 5-hour window left, needs more than 30%; opens " in message


@pytest.mark.parametrize(
    "plan",
    [{"used": 1, "status": "rejected", "overage": "allowed"}, {"overage": "allowed", "paid": True}],
    ids=["isUsingOverage", "overageInUse"],
)
def test_on_paid_overage_it_is_stopped_and_nothing_else_starts(world, model, plan):
    waiting = until_released()
    world.configure(world.project(world.repo()), world.project(world.repo("other")), agent=None)
    log_in(world)
    model.on("Experiment", READ, on_plan(bash(waiting), in_an_hour(), **plan))

    world.cli("run", "app", "-n", 1)

    (row,) = world.rows()
    assert (row["status"], row["reason"]) == ("error", "rate_limited")
    assert "paid overage" in row["detail"]
    assert 0 < row["cost_usd"] < 0.1
    assert "more would be paid overage; opens " in world.cli("run", "other", code=1).stderr
    assert world.rows(None, "other") == []


def test_no_critic_is_asked_once_the_plan_is_used_up(world, model, app):
    app({"critic": True})
    log_in(world)
    model.on("Experiment", *IMPROVE, on_plan(finish(description="lower it"), in_an_hour(), used=1, status="rejected"))

    world.cli("run", "app", "-n", 1)

    assert verdicts(world.rows()) == [("error", "rate_limited")]
    assert len(model.requests) == 3


def test_no_workload_is_sent_back_once_the_plan_is_used_up(world, model, app):
    app({"metric": None})
    log_in(world)
    model.on("Write a workload", on_plan(finish(description="none"), in_an_hour(), used=1, status="rejected"))

    said = world.cli("workload", "app", "Anything", code=1)

    assert len(model.requests) == 1
    assert "the plan is used up" in said.stderr
    assert 0 < world.status()["spent_usd"] < 0.1


@pytest.mark.slow
def test_a_used_up_plan_is_waited_out_and_work_goes_on_by_itself(world, model, app):
    app({"stop": {"experiments": 1}})
    log_in(world)
    resets, asked = [], []

    def refuse(_request):
        resets.append(int(time.time()) + 4)
        return error(429, "rate_limit_error", "used up", plan_headers(resets[0], used=1, status="rejected"))

    model.on("Experiment 1 of", refuse)
    model.on("Experiment 2 of", lambda _: asked.append(time.time()) or READ, IMPROVE[1])

    world.cli("start")
    wait_for(lambda: len(world.rows()) == 2, "the second experiment")

    assert verdicts(world.rows()) == [("error", "rate_limited"), ("keep", "improved")]
    assert asked[0] >= resets[0]


@pytest.mark.slow
def test_one_models_weekly_limit_closes_the_gate_for_that_model_only(world, model):
    world.configure(
        world.project(world.repo()),
        world.project(world.repo("same"), agent={"model": "claude-opus-4-5"}),
        world.project(world.repo("other"), agent={"model": "sonnet"}),
        agent=None,
    )
    log_in(world)
    headers = plan_headers(in_an_hour(), status="rejected", claim="seven_day_opus")
    model.on("Experiment 1 of app", error(429, "rate_limit_error", "used up", headers))
    model.on("Experiment 1 of other", *IMPROVE)

    world.cli("run", "app", "-n", 1)

    for project in ("app", "same"):
        assert "the plan's week of opus is used up; opens " in world.cli("run", project, code=1).stderr
    world.cli("run", "other", "-n", 1)
    assert verdicts(world.rows()) == [("error", "rate_limited"), ("keep", "improved")]


@pytest.mark.slow
@pytest.mark.parametrize(("ours", "family"), [({}, "haiku"), ({"model": "sonnet"}, "sonnet")])
def test_the_users_model_is_used_unless_ours_is_set_and_is_logged(world, model, app, ours, family):
    app(agent=ours)
    (world.claude_dir / "settings.json").write_text('{"model": "haiku"}')

    world.cli("run", "app", "-n", 1)

    asked = model.requests[0].body["model"]
    assert family in asked
    assert world.rows()[0]["model"] == asked
    assert asked in world.cli("show", "app", 1).stdout


@pytest.mark.slow
def test_an_agent_that_lingers_after_its_result_is_ended_and_has_finished(world, model, app):
    world.stand_in("lingering", 'claude "$@"; case "$*" in *stream-json*) exec tail -f /dev/null;; esac')
    app(agent={"command": "lingering"})
    model.on("Experiment", *IMPROVE, finish(description="lower it"))

    world.cli("run", "app", "-n", 1)

    (row,) = world.rows()
    assert (row["status"], row["description"], row["notes"]) == ("keep", "lower it", [])
    assert 0 < row["cost_usd"] < 0.1


@pytest.mark.slow
def test_the_context_window_that_it_reports_is_used_for_the_users_session(world, model, app):
    app()
    world.cli("run", "app", "-n", 1)
    reply = {"type": "assistant", "message": {"model": world.rows()[0]["model"], "usage": {"input_tokens": 100_000}}}
    transcript = world.home / "session.jsonl"
    transcript.write_text(json.dumps(reply) + "\n")

    world.cli("statusline", input=json.dumps({"session_id": "s", "transcript_path": str(transcript)}))

    assert world.json("status")["context_remaining_pct"] == 90  # Its default model holds a million tokens.
