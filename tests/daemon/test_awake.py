"""Keeping the machine awake. The daemon sees a made-up battery, and an inhibitor that only runs its command."""

import subprocess
import sys

import pytest
from harness import needs
from harness.world import is_gone, until_released, wait_for

pytestmark = needs.bubblewrap

HOLDS = 'while [ "${1#-}" != "$1" ]; do shift; done; "$@"'


def start(world, inhibitor=HOLDS):
    """Returns the file that has the state of the battery."""
    (world.bin / "systemd-inhibit").write_text(f'#!/bin/sh\necho "$@" >> "$SHARED/asked"\n{inhibitor}\n')
    power = world.root / "power"
    for name, status, scope in (("BAT0", "Charging", "System"), ("hidpp_battery_0", "Discharging", "Device")):
        (power / name).mkdir(parents=True)
        (power / name / "status").write_text(status + "\n")
        (power / name / "scope").write_text(scope + "\n")
    world.configure(world.project(world.repo()), sandbox=False)
    world.always(until_released())
    box = ["bwrap", "--dev-bind", "/", "/", "--tmpfs", "/sys", "--bind", power, "/sys/class/power_supply"]
    subprocess.run([*box, sys.executable, "-m", "autoresearchd", "start"], env=world.env, check=True)
    return power / "BAT0" / "status"


def inhibitors(world):
    return [process for process in world.processes("cat") if not is_gone(process)]


@pytest.mark.slow
def test_it_is_kept_awake_on_mains_power_while_there_is_work(world):
    battery = start(world)
    wait_for(lambda: inhibitors(world), "an inhibitor")
    assert "--what=idle:sleep" in (world.shared / "asked").read_text()
    battery.write_text("Discharging\n")
    wait_for(lambda: not inhibitors(world), "the inhibitor to end")
    battery.write_text("Full\n")
    wait_for(lambda: inhibitors(world), "an inhibitor")
    config = world.config_file.read_text()
    world.config_file.write_text(config + "keep_awake: false\n")
    wait_for(lambda: not inhibitors(world), "the inhibitor to end")
    world.config_file.write_text(config)
    wait_for(lambda: inhibitors(world), "an inhibitor")
    world.wait_at()
    world.cli("pause", "app")
    world.release()
    wait_for(lambda: not inhibitors(world), "the inhibitor to end")


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["terminate", "kill"])
def test_no_inhibitor_outlives_the_daemon(world, ending):
    start(world)
    held = wait_for(lambda: len(found := inhibitors(world)) == 2 and found, "the inhibitor and its command")
    [daemon] = world.daemons()
    getattr(daemon, ending)()
    wait_for(lambda: all(map(is_gone, held)), "the inhibitor to end")


def test_a_refusal_is_not_tried_again_at_once(world):
    start(world, "exit 1")
    wait_for((world.shared / "asked").exists, "the first try")
    for number in range(3):  # Each shows that the daemon has gone round once more.
        world.config_file.write_text(f"wrong{number}: 1\n")
        wait_for(lambda key=f"wrong{number}": key in (world.state / "live/daemon.json").read_text(), "the next round")
    assert len((world.shared / "asked").read_text().splitlines()) == 1
