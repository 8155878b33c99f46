"""The launchd agent, under a stand-in for launchd."""

import json
import os
import plistlib
import signal
import subprocess

import pytest
from harness.mac import LABEL
from harness.world import until_released, verdicts, wait_for


def daemon(world):
    try:
        return json.loads((world.state / "live/daemon.json").read_text())
    except FileNotFoundError:
        return {}


def log_in(world, mac):
    subprocess.run(["launchctl", "bootstrap", f"gui/{os.getuid()}", mac.plist], env=world.env, check=True)


def diagnosis(world):
    report = world.json("doctor", code=None)
    (found,) = [each for each in report["checks"] if each["check"] == "unit"]
    return f"{found['status']}: {found['detail']}"


def test_install_writes_an_agent_and_starts_nothing(world, mac):
    world.configure()
    config = world.config_file.rename(world.home / "<a> & b.yaml")
    assert "would create service       ~/Library/LaunchAgents/" in world.cli("install", "--dry-run").stdout
    world.cli("install", "--no-service")
    assert not mac.plist.exists()

    said = world.cli("install", "--config", config, env=world.env | {"ANTHROPIC_API_KEY": "made-up"}).stdout
    assert "does not get ANTHROPIC_API_KEY" in said
    job = plistlib.loads(mac.plist.read_bytes())
    assert (job["Label"], job["ProgramArguments"][-1], job["ProcessType"]) == (LABEL, str(config), "Interactive")
    assert "made-up" not in mac.plist.read_text()
    assert not (mac.launchd / "job").exists()
    assert not (world.home / ".config/systemd").exists()

    assert "would remove service" in world.cli("uninstall", "--dry-run").stdout
    other_folder = world.env | {"CLAUDE_CONFIG_DIR": str(world.home / "other")}
    assert "not for this Claude folder" in world.cli("install", env=other_folder).stdout
    world.cli("uninstall", env=other_folder)
    assert plistlib.loads(mac.plist.read_bytes()) == job
    assert "removed      service" in world.cli("uninstall").stdout
    assert not mac.plist.exists()


def test_what_a_plist_cannot_hold_is_refused_and_a_damaged_one_is_kept(world, mac):
    assert "control character" in world.cli("install", env=world.env | {"LANG": "\x1b"}, code=1).stderr
    mac.plist.parent.mkdir(parents=True)
    mac.plist.write_text("<?xml version='1.0'?><plist><dict>")
    assert "delete it and install again" in world.cli("install").stdout


@pytest.mark.slow
def test_doctor_says_what_keeps_it_from_starting(world, mac):
    world.configure()
    assert diagnosis(world).startswith("warning: There is no service")
    world.cli("install")
    assert diagnosis(world) == "ok: logging in starts the daemon"
    (mac.launchd / "disabled").write_text(LABEL)
    assert diagnosis(world).startswith("failure: The service is disabled")
    assert "Login Items" in world.cli("start", code=1).stderr
    world.cli("install")
    (mac.launchd / "job").write_bytes(mac.plist.read_bytes())
    (mac.launchd / "exit-code").write_text("78")
    assert diagnosis(world).startswith("failure: The service has failed")


@pytest.mark.slow
def test_with_nobody_at_the_screen_start_runs_a_plain_daemon(world, mac):
    world.configure()
    (mac.launchd / "logged-out").touch()
    assert "may not start at login" in world.cli("install").stdout
    assert "Log in at the Mac's own screen" in diagnosis(world)
    world.cli("start")
    assert daemon(world)["service"] is False
    assert "Stopped" in world.cli("stop").stdout


@pytest.mark.slow
def test_a_broken_config_is_not_retried_until_start(world, mac):
    world.config_file.write_text("projects: 7\n")
    world.cli("install")
    log_in(world, mac)
    wait_for((mac.launchd / "exit-code").exists, "launchd to give up", seconds=30)
    assert "projects" in (world.state / "daemon.log").read_text()
    world.configure()
    assert "Started" in world.cli("start").stdout
    assert daemon(world)["service"] is True
    world.cli("uninstall")
    assert not world.processes("daemon")


@pytest.mark.slow
def test_it_takes_over_is_restarted_and_ends_only_our_work(world, mac):
    world.app()
    world.always(f'echo "$MY_KEY" > "$SHARED/seen"; {until_released()}')
    world.cli("install")
    world.cli("pause", "app")
    (world.state / "service.env").write_text(f'# Keys\nMY_KEY="a = b"\nSHARED={world.shared}\n')
    world.tmux("new-session", "-d", "-s", "mine", "cat")

    world.cli("hook", input="{}")
    wait_for(lambda: daemon(world).get("session"), "the hook's daemon")
    log_in(world, mac)
    wait_for(lambda: daemon(world).get("service") and daemon(world).get("session"), "the service to take over")

    killed = daemon(world)["pid"]
    os.kill(killed, signal.SIGKILL)
    wait_for(lambda: daemon(world).get("pid") != killed and daemon(world).get("session"), "a restart")
    world.cli("resume", "app")
    world.wait_at()
    assert (world.shared / "seen").read_text() == "a = b\n"

    assert "Stopped" in world.cli("stop").stdout
    assert not (mac.launchd / "job").exists()
    assert verdicts(world.rows()) == [("error", "interrupted")]
    assert world.tmux("list-sessions", "-F", "#S") == "mine\n"

    world.cli("pause", "app")
    world.cli("start")
    before = daemon(world)
    assert before["service"] is True
    world.cli("install", env=world.env | {"CODEX_HOME": str(world.home / "codex")})
    wait_for(lambda: daemon(world).get("pid") not in (None, before["pid"]), "the changed agent to be loaded")
