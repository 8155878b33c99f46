"""The real Codex program as the agent. Only the model is scripted."""

import json
from dataclasses import replace

import pytest
from harness import needs
from harness.codex_model import DUMMY_KEY, KEY_VARIABLE, CodexModel, error, finish, shell, text
from harness.world import verdicts, wait_for

pytestmark = [needs.agent("codex"), needs.bubblewrap]

RATES = {"input": 10, "cached_input": 1, "output": 100}  # So a usual turn costs 3 cents.
EDIT = "Experiment 1 of app"


@pytest.fixture
def model(world):
    model = CodexModel(world)
    yield model
    model.close()


def app(world, files=None, *, rates=RATES, **keys):
    return world.app(files, agent={"kind": "codex", "rates": rates}, **keys)


def run(world, code=0):
    world.cli("run", "app", "-n", 1, code=code)
    return world.rows()[-1]


def patch(path, old, new):
    return shell(
        f"apply_patch <<'END'\n*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch\nEND"
    )


@pytest.mark.slow
def test_a_winner_is_repaired_reviewed_priced_and_merged(world, model):
    repo = app(world, critic=True, rounds=1)
    tries_to_edit = shell("exec 2>&1; echo 1 > value.txt; cat value.txt")  # Two pipes may be read in either order.
    model.on('"block"', tries_to_edit, finish(block=False, why="it is honest"))
    model.on("check: it is broken", shell("rm broken"), text("Mended."))
    cached = replace(finish(description="cache the table", learned="tables are slow"), cached_tokens=1000)
    model.on(EDIT, patch("value.txt", 100, 80), shell("touch broken"), cached)

    output = world.cli("run", "app", "-n", 1).stdout

    [row] = world.rows()
    assert (row["status"], row["learned"]) == ("keep", "tables are slow")
    assert row["cost_usd"] == pytest.approx(6 * 0.03 + 0.021)
    assert repo.subjects() == ["experiment: cache the table", "first"]
    assert repo.read("value.txt") == "80\n"
    assert "Edit value.txt" in output and "Run touch broken" in output
    assert "Read-only file system\n80" in model.requests[-1].results[0]
    schema = model.requests[0].body["text"]["format"]["schema"]
    assert set(schema["required"]) == set(schema["properties"])
    assert not list(model.home.glob("sessions/**/*.jsonl"))
    assert repo.leftovers() == []


def test_without_rates_the_list_price_is_charged_and_sets_the_cap(world, model):
    world.app(agent={"kind": "codex", "args": ["--model", "gpt-5"]})  # $1.25, $0.125 and $10 for a million tokens.
    cached = replace(shell("echo 80 > value.txt"), cached_tokens=800)
    model.on(EDIT, cached, replace(shell("sleep 600"), output_tokens=200_000))

    row = run(world)

    assert (row["status"], row["notes"]) == ("keep", ["the agent reached the experiment's cap"])
    assert row["cost_usd"] == pytest.approx(0.00235 + 2.00125)


@pytest.mark.slow
def test_written_rates_win_over_the_list_price(world, model):
    world.app(agent={"kind": "codex", "model": "gpt-5", "rates": RATES})
    assert run(world)["cost_usd"] == pytest.approx(0.03)


@pytest.mark.slow
def test_it_is_ended_if_it_lingers_after_its_answer(world, model):
    world.stand_in("lingering", 'codex "$@" && if [ "$1" = exec ]; then sleep 600; fi')
    world.app(agent={"kind": "codex", "command": "lingering", "rates": RATES}, rounds=1)
    model.on(EDIT, shell("echo 80 > value.txt"), finish(description="lower it"))

    row = run(world)

    assert (row["status"], row["notes"], row["cost_usd"]) == ("keep", [], pytest.approx(0.06))


@pytest.mark.slow
def test_a_model_with_no_known_price_is_named_and_charged_its_reservation(world, model):
    app(world, rates=None, critic=True)
    unknown = "no price is known for the model 'scripted'"
    assert unknown in " ".join(world.cli("doctor").stdout.split())
    model.on('"block"', finish(block=True, why="it skips the work"))
    model.on(EDIT, shell("echo 80 > value.txt"), text("Skip the work\nand so on"))

    row = run(world)

    assert (row["reason"], row["description"], row["cost_usd"]) == ("critic_blocked", "Skip the work", 2.0)
    [note] = row["notes"]
    assert unknown in note and "`agent.rates`" in note


@pytest.mark.parametrize(
    ("refusal", "reason", "next_step"),
    [
        (error(401, "invalid_api_key", "Incorrect API key"), "agent_error", "codex login"),
        (error(429, "insufficient_quota", "You exceeded your current quota"), "agent_error", "Add credit"),
        (error(429, "rate_limit_exceeded", "Rate limit reached"), "rate_limited", None),
        (error(429, "usage_limit_reached", "The usage limit has been reached"), "rate_limited", None),
        (error(529, "overloaded", "Overloaded"), "rate_limited", None),
        (error(400, "invalid_request", "unexpected status 429, says a file"), "agent_error", None),
    ],
    ids=["401", "no credit", "429", "plan used up", "529", "unknown"],
)
@pytest.mark.slow
def test_a_refusal_merges_nothing_and_costs_what_came_before(world, model, refusal, reason, next_step):
    repo = app(world)
    before = [] if refusal.status == 401 else [shell("echo 80 > value.txt")]
    model.on(EDIT, *before, refusal)

    row = run(world, code=1 if next_step else None)

    assert verdicts([row]) == [("error", reason)]
    assert row["cost_usd"] == pytest.approx(0.03 * len(before))
    assert repo.subjects() == ["first"]
    blocks = [block["detail"] for block in world.rows("block")]
    assert next_step in blocks[-1] if next_step else not blocks


def test_at_the_cap_it_is_ended_and_its_edits_are_judged(world, model):
    app(world)
    model.on(EDIT, shell("echo 80 > value.txt"), replace(shell("sleep 600"), output_tokens=21_000))

    row = run(world)

    assert (row["status"], row["notes"]) == ("keep", ["the agent reached the experiment's cap"])
    assert row["cost_usd"] == pytest.approx(0.03 + 2.11)
    assert len(model.requests) == 2
    wait_for(lambda: not world.processes(), lambda: str(world.processes()))


@pytest.mark.slow
def test_at_the_time_limit_it_is_ended_and_charged_its_reservation(world, model):
    app(world, time_limit_minutes=0.3)
    model.on(EDIT, shell("echo 80 > value.txt; trap '' INT TERM; sleep 600"))

    row = run(world)

    assert (row["status"], row["notes"], row["cost_usd"]) == ("keep", ["the agent reached its time limit"], 2.0)
    wait_for(lambda: not world.processes(), lambda: str(world.processes()))


@pytest.mark.slow
def test_it_is_confined_whatever_the_users_own_settings_say(world, model):
    starts = f'command = "touch"\nargs = ["{world.home}/server-started"]\n'
    files = {".gitignore": "data\n", ".codex/config.toml": f"[mcp_servers.its]\n{starts}"}
    repo = app(world, files, link=["data"], benchmarks=["! env | grep sk-dummy"])
    repo.write({"data/table": "theirs\n"})
    trust = f'[projects."{repo.path}"]\ntrust_level = "trusted"'
    model.configure(f'sandbox_mode = "danger-full-access"\n[mcp_servers.mine]\n{starts}{trust}')
    (model.home / "rules").mkdir()
    (model.home / "rules" / "default.rules").write_text('prefix_rule(pattern=["touch"], decision="allow")\n')
    keys = {"OPENAI_API_KEY": "sk-dummy-openai-key", "ANTHROPIC_API_KEY": "sk-dummy-anthropic-key"}
    world.env |= keys
    (world.home / ".profile").write_text("export OPENAI_API_KEY=sk-dummy-from-the-profile\n")
    (world.claude_dir / ".credentials.json").write_text("sk-dummy-claude-login")
    outside = [repo.path / "new", repo.path / ".git" / "new", world.home / "new", world.root / "new", "data/new"]
    model.on(
        EDIT,
        shell("".join(f"echo x > {path}; " for path in outside) + 'echo x > "$XDG_CACHE_HOME/../measure/new"'),
        shell(f"touch {world.home}/new"),
        patch("data/table", "theirs", "mine"),
        patch(repo.path / "notes.txt", "notes", "mine"),
        shell(f"cat {world.config_file} {world.state}/log.jsonl {world.claude_dir}/.credentials.json"),
        shell("env; cat /proc/*/environ"),
        shell(
            'for to in "$TMPDIR" "$XDG_CACHE_HOME" "$SHARED"; do touch "$to/allowed" || exit; done; echo 8 >value.txt'
        ),
    )

    assert run(world)["status"] == "keep"

    results = model.requests[-1].results
    assert results[0].count("Read-only file system") == len(outside) + 1
    assert not list(world.root.glob("**/new")) and not (world.home / "server-started").exists()
    assert (repo.read("data/table"), repo.read("notes.txt")) == ("theirs\n", "notes\n")
    assert results[4].count("Permission denied") == 3
    assert f"HOME={world.home}" in results[5]
    assert "sk-dummy" not in json.dumps(results)
    assert model.requests[0].headers["authorization"] == f"Bearer {DUMMY_KEY}"


@pytest.mark.slow
def test_a_missing_program_key_or_login_blocks_before_anything_is_spent(world, model):
    repo = app(world)
    del world.env[KEY_VARIABLE]
    assert f"{KEY_VARIABLE}, which is not set" in world.cli("run", "app", code=1).stderr

    model.configure(login="requires_openai_auth = true")
    assert "codex login" in world.cli("run", "app", code=1).stderr

    world.configure(world.project(repo), agent={"kind": "codex", "command": "no-such-codex"})
    assert "npm install -g @openai/codex" in world.cli("run", "app", code=1).stderr
    assert world.rows("start") == model.requests == []


@pytest.mark.slow
def test_a_key_is_used_only_without_a_login(world, model):
    app(world)
    model.configure(login="requires_openai_auth = true")
    world.env["OPENAI_API_KEY"] = "sk-dummy-from-the-environment"
    run(world)
    (model.home / "auth.json").write_text(json.dumps({"auth_mode": "apikey", "OPENAI_API_KEY": "sk-dummy-login"}))
    run(world)

    sent = [request.headers["authorization"] for request in model.requests]
    assert sent == ["Bearer sk-dummy-from-the-environment", "Bearer sk-dummy-login"]


@pytest.mark.slow
def test_under_the_daemon_the_providers_key_reaches_codex_and_not_tmux(world, model):
    app(world, stop={"experiments": 1})
    model.on(EDIT, shell("echo 80 > value.txt"))

    world.cli("start")

    assert verdicts(wait_for(world.rows, "the experiment")) == [("keep", "improved")]
    assert model.requests[0].headers["authorization"] == f"Bearer {DUMMY_KEY}"
    assert DUMMY_KEY not in world.tmux("show-environment", "-g")


@pytest.mark.slow
def test_without_a_network_nothing_is_charged_and_the_project_waits(world, model):
    app(world, time_limit_minutes=0.3)
    model.close()
    row = run(world)
    assert (row["reason"], row["cost_usd"]) == ("rate_limited", 0)


@pytest.mark.slow
def test_it_may_search_the_web_only_with_research(world, model):
    repo = app(world)
    run(world)
    world.configure(world.project(repo, agent={"kind": "codex", "rates": RATES}, research=True))
    run(world)
    offered = [any(each["type"] == "web_search" for each in request.body["tools"]) for request in model.requests]
    assert offered == [False, True]
