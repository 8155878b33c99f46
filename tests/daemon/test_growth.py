"""A daemon runs for months, so nothing that it keeps may grow without bound."""

import json
import subprocess
import sys

from harness.world import wait_for

MEBIBYTE = 1024 * 1024

# Work comes and goes 200 times, far more quickly than it could in a real daemon. There is no battery.
COMING_AND_GOING = """
import gc, json, pathlib, tracemalloc, psutil
from autoresearchd.daemon import awake

awake._SUPPLIES = pathlib.Path("no-supplies")
keeper = awake.Awake()
process = psutil.Process()

def held_after(rounds):
    for _ in range(rounds):
        for wanted in (False, True, True):
            keeper.keep(wanted)
    held = {"descriptors": process.num_fds(), "children": len(process.children())}
    gc.collect()
    return held | {"bytes": tracemalloc.get_traced_memory()[0]}

tracemalloc.start()
print(json.dumps([held_after(20), held_after(200)]))
"""


def test_holding_off_sleep_again_and_again_leaves_nothing_behind(world):
    (world.bin / "systemd-inhibit").write_text("#!/bin/sh\nexec cat\n")
    printed = subprocess.check_output([sys.executable, "-c", COMING_AND_GOING], env=world.env, cwd=world.home)
    before, after = json.loads(printed)
    assert after["children"] == 1
    assert after["descriptors"] == before["descriptors"]
    assert after["bytes"] - before["bytes"] < 4000


def fill_output(world):
    """Append what weeks of crashes would, and return the file."""
    world.state.mkdir(exist_ok=True)
    output = world.state / "daemon.log"
    with output.open("a") as file:
        file.write("an old crash\n" * 200_000 + "the last crash\n")
    return output


def test_a_running_daemon_keeps_only_the_end_of_its_output(world):
    world.configure()
    world.cli("start")
    output = fill_output(world)
    wait_for(lambda: output.stat().st_size <= MEBIBYTE, "the output to be trimmed")
    assert output.read_text().startswith("an old crash\n")
    assert output.read_text().endswith("the last crash\n")


def test_a_daemon_that_cannot_start_trims_the_output_and_adds_its_cause(world):
    world.config_file.write_text("projcts: []\n")
    output = fill_output(world)
    world.cli("hook", input="{}")
    wait_for(lambda: "projcts" in output.read_text(), "the cause")
    assert output.stat().st_size <= MEBIBYTE
    assert "\0" not in output.read_text()
