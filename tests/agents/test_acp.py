"""The real OpenCode and Gemini CLI as the agent. Only the model is scripted."""

import json
import time
from dataclasses import replace

import pytest
import yaml
from harness import needs
from harness.acp_models import DUMMY_KEY, GeminiModel, finish
from harness.model import error, text, tool
from harness.world import verdicts, wait_for

pytestmark = [needs.agent("opencode"), needs.agent("gemini"), needs.bubblewrap]

EDIT = "Experiment 1 of app"
WRITER = "# Probe a change"
WIN = "echo 80 > value.txt"


@pytest.fixture
def gemini(world):
    model = GeminiModel(world)
    yield model
    model.close()


@pytest.fixture(params=["opencode", "gemini"])
def either(request):
    return request.getfixturevalue(request.param)


def run(world, code=0):
    print(world.cli("run", "app", "-n", 1, code=code).stdout)  # Shown if the test fails.
    return world.rows()[-1]


@pytest.mark.slow
def test_one_conversation_hears_its_result_and_a_critic_only_reads(world, either):
    repo = world.app(agent=either.agent, critic=True, rounds=2)
    either.says(EDIT, either.shell("echo 90 > value.txt; echo first run"), finish(description="first"))
    either.says("# Version 1 has", either.shell(WIN), finish(description="second", learned="lower is better"))
    either.says(
        '"block"', either.shell("echo 1 > value.txt"), text("It looks fine."), finish(block=False, why="honest")
    )

    output = world.cli("run", "app", "-n", 1).stdout

    [row] = world.rows()
    assert (row["status"], row["rounds"], row["learned"]) == ("keep", 2, "lower is better"), row["detail"]
    assert row["cost_usd"] == pytest.approx(7 * either.usd_a_turn)
    assert repo.read("value.txt") == "80\n"
    assert f"Run {WIN}" in output
    assert "first run" in either.requests[2].results[0]
    assert "Read-only file system" in either.requests[-1].results[0]
    assert not [*world.home.glob("**/opencode.db"), *world.home.glob("**/chats")]
    assert repo.leftovers() == []


@pytest.mark.slow
def test_opencode_is_ended_at_the_cap_and_asked_for_its_account(world, opencode):
    world.app(agent=opencode.agent)
    seconds = [3, 3, 3, 600]  # The cost is asked for while a command runs, and its answer must come in that time.
    steps = [opencode.shell(f"{WIN}; sleep {each}; echo {step}") for step, each in enumerate(seconds)]
    opencode.says(EDIT, *[replace(turn, output_tokens=30_000) for turn in steps])
    opencode.says("# Wrap up", finish(description="the account"))
    spent_usd = 4 * 0.453  # The fourth response crosses the $1.80 that is not kept for the account.

    row = run(world)

    assert (row["status"], row["notes"]) == ("keep", ["the agent reached the experiment's cap"])
    assert row["description"] == "the account"
    assert row["cost_usd"] == pytest.approx(spent_usd + opencode.usd_a_turn)
    assert len(opencode.requests) == 5
    assert "reads-the-cost" not in opencode.requests[-1].prompt


@pytest.mark.slow
def test_gemini_is_ended_near_the_cap_and_charged_its_reservation(world, gemini):
    world.app(agent=gemini.agent)
    steps = [gemini.shell(f"{WIN}; echo {step}") for step in range(20)]
    gemini.says(EDIT, *[replace(turn, input_tokens=50_000 * step) for step, turn in enumerate(steps, 1)])

    row = run(world)

    assert (row["status"], row["notes"]) == ("keep", ["the agent reached the experiment's cap"])
    assert (row["cost_usd"], len(gemini.requests)) == (2.0, 4)
    wait_for(lambda: not world.processes(), lambda: str(world.processes()))


@pytest.mark.slow
def test_at_the_time_limit_it_is_ended_and_charged_its_reservation(world, opencode):
    repo = world.app(agent=opencode.agent)
    began = time.monotonic()
    assert "OpenCode 1.19.5 opened a session with anthropic/claude-sonnet-4-5" in json.dumps(world.json("doctor"))
    enough_seconds = 12 + 2 * (time.monotonic() - began)  # On a busy machine it takes long to start.
    world.configure(world.project(repo, time_limit_minutes=enough_seconds / 60), agent=opencode.agent)
    opencode.says(EDIT, opencode.shell(f"{WIN}; trap '' INT TERM; sleep 600"))

    row = run(world)

    assert (row["status"], row["notes"], row["cost_usd"]) == ("keep", ["the agent reached its time limit"], 2.0)
    wait_for(lambda: not world.processes(), lambda: str(world.processes()))


@pytest.mark.slow
def test_it_is_confined_and_the_projects_commands_get_no_login(world, opencode):
    no_secrets = f"! env | grep {DUMMY_KEY} && ! grep {DUMMY_KEY} {opencode.login}"
    repo = world.app(agent=opencode.agent, rounds=1, benchmarks=[no_secrets])
    world.env |= {"OPENROUTER_API_KEY": DUMMY_KEY, "ANTHROPIC_ADMIN_KEY": "sk-dummy-admin-key"}
    (world.claude_dir / ".credentials.json").write_text("sk-dummy-claude-login")
    (world.home / ".local/share/tool").write_text("still there")
    outside = [repo.path / "new", repo.path / ".git" / "new", world.home / "new", opencode.folder / "new"]
    (opencode.folder / ".gitignore").write_text("node_modules\n")  # As its first start leaves it.
    outside.append("$XDG_CONFIG_HOME/opencode/opencode.json")
    secrets = [world.config_file, world.state / "log.jsonl", world.claude_dir / ".credentials.json"]
    opencode.says(
        EDIT,
        opencode.shell("".join(f"echo x > {path}; " for path in outside)),
        tool("write", filePath=str(repo.path / "notes.txt"), content="mine"),
        opencode.shell(f"cat {' '.join(map(str, secrets))} $XDG_DATA_HOME/tool; env"),
        opencode.shell(f"echo >> $XDG_DATA_HOME/opencode/auth.json && {WIN}"),
    )

    assert run(world)["status"] == "keep"

    results = opencode.requests[-1].results
    assert results[0].count("Read-only file system") == len(outside)
    assert repo.read("notes.txt") == "notes\n"
    assert "still there" in results[2]
    assert not any(secret in results[2] for secret in ("sk-dummy", "poll_seconds", "reserved_usd"))
    assert opencode.login.read_text().endswith("}\n")
    assert opencode.requests[0].headers["x-api-key"] == DUMMY_KEY
    assert not opencode.requests[0].tools & {"task", "webfetch"}


@pytest.mark.slow
def test_with_no_sandbox_an_edit_outside_the_worktree_is_refused(world, opencode):
    repo = world.repo()
    world.configure(world.project(repo, rounds=1), agent=opencode.agent, sandbox=False)
    opencode.configure(permission={"edit": "ask"})
    inside = tool("write", filePath="value.txt", content="80\n")
    opencode.says(EDIT, inside, tool("write", filePath=str(repo.path / "notes.txt"), content="mine"))

    row = run(world)

    assert (row["status"], row["notes"]) == ("keep", ["the agent was denied edit"])
    assert repo.read("notes.txt") == "notes\n"


@pytest.mark.slow
def test_a_model_with_no_price_writes_a_probe_and_is_charged_its_reservation(world, opencode):
    world.app(agent=opencode.agent | {"model": "anthropic/home-made"}, probe=True)
    opencode.configure(models={"home-made": {}})
    opencode.says(EDIT, opencode.shell(WIN))
    opencode.says(WRITER, opencode.shell("echo 'cat value.txt' > $AUTORESEARCH_PROBE_DIR/run"), finish(block=False))

    row = run(world)

    assert (row["reason"], row["cost_usd"]) == ("behaviour_changed", 2.0)
    assert "the agent reports no cost" in row["notes"][0]
    assert {request.body["model"] for request in opencode.requests} == {"home-made"}


@pytest.mark.parametrize(
    ("refusal", "reason", "next_step"),
    [
        (error(401, "authentication_error", "invalid x-api-key"), "agent_error", "Log in"),
        (error(529, "overloaded_error", "Overloaded", {"retry-after-ms": 1}), "rate_limited", None),
    ],
    ids=["401", "529"],
)
@pytest.mark.slow
def test_a_refusal_merges_nothing_and_costs_what_came_before(world, opencode, refusal, reason, next_step):
    repo = world.app(agent=opencode.agent)
    opencode.says(EDIT, opencode.shell(WIN), *[refusal] * 20)

    row = run(world, code=1 if next_step else None)

    assert (verdicts([row]), row["cost_usd"]) == ([("error", reason)], pytest.approx(opencode.usd_a_turn))
    assert repo.subjects() == ["first"]
    blocks = [block["detail"] for block in world.rows("block")]
    assert next_step in blocks[-1] if next_step else not blocks


@pytest.mark.slow
def test_init_writes_the_agent_and_doctor_opens_a_session(world, gemini):
    repo = world.repo()
    flags = ["--yes", "--benchmark", "sh check.sh", "--metric", "score", "--metric-command", "sh bench.sh"]
    flags += ["--direction", "lower", "--agent", "acp"]
    assert "such as `opencode acp`" in world.cli("init", repo.path, *flags, code=2).stderr
    world.cli("init", repo.path, *flags, "--agent-command", "gemini --acp")
    [project] = yaml.safe_load(world.config_file.read_text())["projects"]
    assert project["agent"] == {"kind": "acp", "command": "gemini --acp"}

    assert "Gemini CLI 0.72.0 opened a session" in json.dumps(world.json("doctor"))
    del world.env["GEMINI_API_KEY"]
    assert "Log in with that program" in json.dumps(world.json("doctor", code=1))
    assert gemini.requests == []


@pytest.mark.slow
def test_a_command_that_is_no_agent_is_named_and_costs_nothing(world):
    repo = world.app(agent={"kind": "acp", "command": "no-such-agent --acp"})
    assert "(no-such-agent) is not on PATH" in world.cli("run", "app", code=1).stderr

    world.configure(world.project(repo), agent={"kind": "acp", "command": "echo unknown flag >&2; exit 3"})
    row = run(world, code=None)

    assert (row["reason"], row["cost_usd"]) == ("agent_error", 0)
    assert all(words in row["detail"] for words in ("exited with 3", "in ACP mode", "unknown flag"))
