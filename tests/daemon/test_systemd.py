"""The unit under a real `systemd --user`."""

import json
from pathlib import Path

import pytest
from harness import needs
from harness.systemd import UNIT, Systemd
from harness.world import until_released, verdicts, wait_for

pytestmark = [needs.bubblewrap, needs.program("systemd-analyze"), needs.program("dbus-daemon")]

PROBLEM = "python -c 'from autoresearchd.setup.install import problems; print(problems.unit_problem())'"


@pytest.fixture
def systemd(world):
    systemd = Systemd(world)
    yield systemd
    systemd.close()


def daemon(world):
    return json.loads((world.state / "live/daemon.json").read_text())


def override(world, settings):
    folder = world.home / f".config/systemd/user/{UNIT}.d"
    folder.mkdir(parents=True)
    (folder / "override.conf").write_text(f"[Service]\n{settings}\n")


def test_the_bundled_and_the_installed_unit_verify_cleanly(world, systemd):
    verify = "systemd-analyze --user verify --recursive-errors=no"
    assert systemd.sh(f"{verify} '{Path(__file__).parents[2]}/systemd/{UNIT}'") == ""
    systemd.sh("autoresearchd install")
    assert systemd.sh(f"{verify} ~/.config/systemd/user/{UNIT}") == ""


@pytest.mark.slow
def test_the_service_takes_over_restarts_and_ends_only_our_work(world, systemd):
    world.app()
    world.always(f'echo "$MY_KEY $NOTIFY_SOCKET" > "$SHARED/seen"; {until_released()}')
    override(world, "RestartSec=0")
    systemd.log_in()
    systemd.sh("autoresearchd install && autoresearchd pause app")
    (world.state / "service.env").write_text(f"MY_KEY=secret\nSHARED={world.shared}\n")
    assert systemd.show("UnitFileState") == "enabled"

    assert "Starting" in systemd.sh("autoresearchd hook")
    wait_for(lambda: systemd.sessions() == ["autoresearch"], "the session of the hook's daemon")
    wait_for(lambda: daemon(world).get("session"), "the session to be complete")
    [first] = world.daemons()
    systemd.sh(f"systemctl --user start {UNIT}")
    assert first not in world.processes("daemon")
    assert (systemd.show("NRestarts"), systemd.show("MainPID")) == ("0", str(daemon(world)["pid"]))
    assert systemd.sh("autoresearchd hook") == ""

    # The real systemd-run fails without cgroups, so this server is the service's own child.
    assert systemd.show("KillMode") == "process"
    systemd.sh("tmux new-session -d -s mine cat")
    killed = systemd.show("MainPID")
    systemd.sh(f"kill -KILL {killed}")
    wait_for(lambda: systemd.show("NRestarts") == "1" and systemd.show("ActiveState") == "active", "a restart")
    assert systemd.show("MainPID") == str(daemon(world)["pid"]) != killed

    systemd.sh("autoresearchd resume app")
    world.wait_at()
    assert (world.shared / "seen").read_text() == "secret \n"
    systemd.sh(f"systemctl --user stop {UNIT}")
    assert (systemd.show("ActiveState"), systemd.show("Result")) == ("inactive", "success")
    assert verdicts(world.rows()) == [("error", "interrupted")]
    assert systemd.sessions() == ["mine"]
    assert not world.processes("worker") + world.processes("daemon")


def test_login_start_stop_and_uninstall(world, systemd):
    world.configure()
    config = world.config_file.rename(world.home / 'a "100%" $HOME.yaml')
    systemd.log_in()
    systemd.sh(f"autoresearchd install --config '{config}' && autoresearchd stop")
    systemd.sh("systemctl --user restart default.target")  # As at the next login.
    wait_for(lambda: systemd.show("ActiveState") == "active", "the service")
    assert (daemon(world)["off"], daemon(world)["config"]) == (True, str(config))
    assert systemd.sessions() == []

    # A scope needs real cgroups, so this stands in for the program that makes one.
    (world.bin / "systemd-run").write_text(
        f'#!/bin/sh\necho "$@" > {world.shared}/scoped\nwhile [ "$1" != tmux ]; do shift; done\nexec "$@"\n'
    )
    (world.bin / "systemd-run").chmod(0o755)
    assert "Already running" in systemd.sh("autoresearchd start")
    assert systemd.sessions() == ["autoresearch"]
    assert (world.shared / "scoped").read_text().startswith("--user --scope ")

    assert "Stopped" in systemd.sh("autoresearchd stop")
    assert systemd.show("ActiveState") == "inactive"
    said = systemd.sh(f"ANTHROPIC_API_KEY=dummy autoresearchd start --config '{config}'")
    assert "Started" in said
    assert "does not get ANTHROPIC_API_KEY" in said
    assert systemd.show("MainPID") == str(daemon(world)["pid"])
    assert systemd.sh(PROBLEM) == "None"

    systemd.sh("autoresearchd uninstall")
    assert systemd.show("LoadState") == "not-found"
    assert not list((world.home / ".config").rglob(UNIT))
    assert not world.processes("daemon")


@pytest.mark.slow
def test_a_broken_config_is_not_retried_and_a_hung_daemon_is_ended_with_its_work(world, systemd):
    world.config_file.write_text("projects: 7\n")
    override(world, "RestartSec=1h\nWatchdogSec=5")
    systemd.log_in()
    systemd.sh("autoresearchd install")
    systemd.sh(f"systemctl --user start {UNIT}", code=1)
    wait_for(lambda: systemd.show("ActiveState") == "failed", "the service to fail for good")
    assert "has failed" in systemd.sh(PROBLEM)

    world.app()
    world.always(until_released())
    (world.state / "service.env").write_text(f"SHARED={world.shared}\n")
    systemd.sh("autoresearchd start")
    pinged = systemd.show("WatchdogTimestampMonotonic")
    wait_for(lambda: systemd.show("WatchdogTimestampMonotonic") not in (pinged, "0"), "the next ping")
    world.wait_at()
    systemd.sh(f"kill -STOP {systemd.show('MainPID')}")
    wait_for(lambda: systemd.show("SubState") == "auto-restart", "the watchdog")
    assert systemd.show("Result") == "watchdog"
    assert systemd.sessions() == []
    assert verdicts(world.rows()) == [("error", "interrupted")]

    systemd.sh("autoresearchd stop")
    assert systemd.show("SubState") != "auto-restart"
