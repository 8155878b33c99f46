"""The hook, the status line and the skill: called as Claude Code calls them, and by Claude Code itself."""

import json
import subprocess
import sys

import pytest
from harness import needs
from harness.model import DUMMY_KEY, bash
from harness.world import wait_for

from autoresearchd.base import environment

PAYLOAD = json.dumps({"session_id": "s1", "transcript_path": "/none.jsonl", "cwd": "/", "source": "startup"})


def told(world, input=PAYLOAD, **env):
    """What the hook tells the user. It must have nothing for the model."""
    done = world.cli("hook", input=input, env=world.env | env)
    assert done.stderr == ""
    if not done.stdout:
        return ""
    [(key, message)] = json.loads(done.stdout).items()
    assert key == "systemMessage"
    assert "\n" not in message
    return message


def row(kind, status, number, project="app"):
    fields = {"v": 1, "type": kind, "time": "2026-01-01T00:00:00Z", "project": project, "id": number, "status": status}
    return json.dumps(fields) + "\n"


def append(world, text):
    world.state.mkdir(exist_ok=True)
    with (world.state / "log.jsonl").open("a") as log:
        log.write(text)


def test_twenty_hooks_at_once_give_one_daemon_and_one_session(world):
    world.configure()
    env = world.env | {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ATTENDED": "1"}
    hooks = [world.spawn("hook", stdin=subprocess.PIPE, env=env) for _ in range(20)]
    for hook in hooks:
        hook.stdin.write(PAYLOAD)
        hook.stdin.close()
        hook.stdin = None
    outputs = [hook.communicate() for hook in hooks]  # This waits for whatever holds their pipes, as Claude Code does.

    assert {hook.returncode for hook in hooks} == {0}
    assert ["Starting" in out for out, err in outputs if out or err] == [True]
    wait_for(lambda: world.json("status")["daemon"]["session"], "the session")
    [daemon] = world.daemons()
    assert world.tmux("list-sessions", "-F", "#{session_name}") == "autoresearch\n"
    assert not [name for name in daemon.environ() if name.startswith(("CLAUDECODE", "CLAUDE_CODE_SESSION"))]
    assert told(world) == ""


def test_the_gate_learns_of_the_session_even_with_the_off_switch_set(world):
    world.configure()
    world.cli("stop")
    transcript = world.home / "transcript.jsonl"
    transcript.write_text(json.dumps({"type": "assistant", "message": {"usage": {"input_tokens": 150_000}}}) + "\n")
    assert told(world, json.dumps({"session_id": "s1", "transcript_path": str(transcript)})) == ""
    assert world.json("status")["context_remaining_pct"] == 25


@pytest.mark.parametrize("env", [{environment.OWNER: "app-1"}, {"CLAUDE_CODE_SESSION_ATTENDED": "0"}])
def test_our_agents_and_headless_runs_leave_no_trace(world, env):
    world.configure()
    assert told(world, **env) == ""
    world.cli("statusline", input=PAYLOAD, env=world.env | env)
    assert not world.state.exists()
    assert not world.processes()


def test_nothing_starts_without_a_config_or_with_the_off_switch_set(world):
    assert told(world) == ""
    world.configure()
    world.cli("stop")
    assert told(world) == ""
    assert not world.processes()


def test_a_broken_config_is_told_until_it_is_mended(world):
    world.config_file.write_text("projcts: []\n")
    told(world)
    wait_for(lambda: not world.processes(), "the daemon to give up")
    assert "autoresearch.yaml:1: projcts" in told(world)
    wait_for(lambda: not world.processes(), "the daemon to give up")
    world.configure()
    assert "Starting" in told(world)


@pytest.mark.parametrize(
    "input", ["", "not json", "[1]", "[" * 100_000, '{"session_id": {}, "context_window": 3}'], ids=len
)
def test_any_input_is_survived(world, input):
    assert world.cli("hook", input=input).stdout == ""
    assert world.cli("statusline", input=input).stdout == "autoresearch: not running\n"


def test_an_input_that_never_ends_and_a_state_folder_that_cannot_be_made_are_survived(world):
    world.configure()
    world.state.write_text("a file")
    with world.spawn("hook", stdin=subprocess.PIPE) as hook:
        assert hook.wait(timeout=60) == 0
        assert hook.stdout.read() == ""
    assert world.cli("statusline", "--wrap", "cat", input=PAYLOAD).stdout == PAYLOAD


@pytest.mark.slow
def test_merges_and_questions_are_told(world):
    world.app(stuck={"after": 1})
    world.run("echo 90 > value.txt", "echo 95 > value.txt", code=None)
    assert "1 experiment was merged in app" in told(world)
    assert "merged" not in wait_for(lambda: (said := told(world)) and "app needs an answer" in said and said)
    assert "app needs an answer" in world.cli("statusline", input="{}").stdout

    [daemon] = world.daemons()
    daemon.terminate()
    wait_for(lambda: not world.processes(), "the daemon to end")
    world.config_file.rename(aside := world.home / "aside.yaml")  # So that the hook starts no other.
    assert "app needs an answer" in told(world)
    world.cli("answer", "app", "skip", "--config", aside)
    assert told(world) == ""


def test_each_merge_is_told_once_however_long_the_log(world):
    append(world, row("experiment", "keep", 1) * 50_000)
    assert "At least 200 experiments were merged" in told(world)
    last = row("experiment", "keep", 4, "web")
    append(world, row("landing", "keep", 2) + row("experiment", "held", 2) + row("resolution", "keep", 2) + last[:40])
    assert "1 experiment was merged in app " in told(world)
    append(world, last[40:])
    assert "1 experiment was merged in web " in told(world)
    assert told(world) == ""


@pytest.mark.slow
def test_a_winner_is_told_once_and_only_while_it_waits_for_review(world):
    world.app(merge="review")
    world.run("echo 90 > value.txt", "echo 80 > value.txt")
    world.cli("accept", "app", 1)
    world.config_file.unlink()  # So that the hook starts no daemon.
    assert "1 new winner waits for your review in app" in told(world)
    assert told(world) == ""


def test_the_status_line_shows_the_context_or_passes_everything_on(world):
    payload = json.dumps({"session_id": "s2", "context_window": {"remaining_percentage": 41}, "more": "x" * 200_000})
    assert world.cli("statusline", input=payload).stdout == "context: 41% left | autoresearch: not running\n"
    world.configure()
    assert world.json("status")["context_remaining_pct"] == 41
    assert world.cli("statusline", "--wrap", "cat", input=payload).stdout == payload
    assert world.cli("statusline", "--wrap", "echo mine; exit 3", input=payload, code=3).stdout == "mine\n"


@pytest.mark.parametrize("command", ["hook", "statusline"])
def test_the_notes_of_sessions_that_have_ended_do_not_pile_up(world, command):
    for number in range(3):
        with subprocess.Popen(["cat"], stdin=subprocess.PIPE, env=world.env) as claude:
            payload = json.dumps({"session_id": number})
            world.cli(command, input=payload, env=world.env | {"CLAUDE_PID": str(claude.pid)})
    assert len(list((world.state / "live/sessions").iterdir())) == 1


@pytest.mark.parametrize("command", ["hook", "statusline"])
def test_no_library_is_loaded(world, command):
    def modules(*arguments):
        words = [sys.executable, "-X", "importtime", *arguments]
        done = subprocess.run(words, env=world.env, input=PAYLOAD, capture_output=True, text=True, check=True)
        return {line.split("|")[-1].strip().split(".")[0] for line in done.stderr.splitlines()}

    loaded = modules("-m", "autoresearchd", command) - modules("-c", "pass")
    assert loaded - sys.stdlib_module_names - {"org"} == {"autoresearchd"}  # `copy` tries Jython's `org`.
    assert not loaded & {"dataclasses", "subprocess"}  # These are slow to load.


@needs.agent("claude")
def test_headless_claude_code_loads_the_skill_and_its_hook_starts_nothing(world, model):
    world.configure()
    world.cli("install", "--no-systemd")
    model.on("The user's request: status", bash("autoresearchd status"))
    command = ["claude", "-p", "/autoresearch status", "--output-format", "stream-json", "--verbose"]
    output = subprocess.check_output(command, env=world.env, cwd=world.home, stdin=subprocess.DEVNULL, text=True)

    events = [json.loads(line) for line in output.splitlines()]
    [fired] = [event for event in events if event.get("subtype") == "hook_response"]
    assert (fired["hook_event"], fired["exit_code"], fired["output"]) == ("SessionStart", 0, "")
    assert "autoresearchd answer PROJECT narrow DIR" in model.requests[-1].prompt
    assert "not running" in model.requests[-1].results[0]  # The skill's own permission let the command run.
    assert not world.processes("daemon")


@pytest.mark.slow
@needs.agent("claude")
def test_opening_claude_code_starts_the_daemon_and_tells_only_the_user(world, model):
    world.configure()
    settings = {"statusLine": {"type": "command", "command": "echo my own line"}}
    (world.claude_dir / "settings.json").write_text(json.dumps(settings))
    world.cli("install", "--no-systemd", "--statusline")
    answered = {
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": [DUMMY_KEY[-20:]]},
        "projects": {str(world.shared): {"hasTrustDialogAccepted": True}},
    }
    (world.home / ".claude.json").write_text(json.dumps(answered))
    model.on("The user's request: stop", bash("autoresearchd stop"))

    world.tmux(
        "new-session",
        "-d",
        "-s",
        "user",
        "-x",
        "160",
        "-y",
        "40",
        "-c",
        world.shared,
        "claude --permission-mode default",
    )
    world.wait_on_screen("user", "autoresearchd: Starting in the background", "my own line")
    wait_for(lambda: "overview" in world.windows(), "the session")

    world.tmux("send-keys", "-t", "user", "-l", "/autoresearch stop")
    world.wait_on_screen("user", "\xa0/autoresearch stop")  # At the prompt, which ends in a no-break space.
    world.tmux("send-keys", "-t", "user", "Enter")
    wait_for(lambda: any("Stopped" in "".join(each.results) for each in model.requests), lambda: world.screen("user"))
    assert not world.processes("daemon")
    assert not any("Starting in the background" in json.dumps(each.body) for each in model.requests)
