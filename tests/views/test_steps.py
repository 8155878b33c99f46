"""A command that takes long says what it is doing, on a terminal and off one."""

import re

import pytest
from harness.screen import Terminal
from harness.world import SAMPLE, until_released, wait_for

INIT = ["init", "app", "--yes", "--benchmark", "sh check.sh", "--metric-command", "sh bench.sh"]
INIT += ["--metric", "score", "--direction", "lower"]


@pytest.mark.slow
def test_init_names_the_command_that_it_waits_for_beside_a_running_clock(world):
    world.repo(files=SAMPLE | {"check.sh": until_released()})
    command = ["env", "-C", str(world.home), "autoresearchd", *INIT, "--writable", str(world.shared)]
    terminal = Terminal(world, command, 80, 60)
    readings = set()

    def clock_has_moved():
        readings.update(re.findall(r"(\d+:\d\d) running `sh check.sh`", terminal.text()))
        return len(readings) > 1

    wait_for(clock_has_moved, terminal.text)
    world.release()
    assert "running `sh check.sh`" not in terminal.wait_for("It works: score is 100")


@pytest.mark.slow
def test_off_a_terminal_finalize_says_again_and_again_what_it_waits_for(world):
    world.app({"check.sh": f'if [ -e "$SHARED/hold" ]; then {until_released()}; fi'})
    world.run("echo 80 > value.txt")
    world.release("hold")
    said = world.root / "said"

    with said.open("w") as stderr:
        finalize = world.spawn("finalize", "app", "--json", stderr=stderr)
    wait_for(lambda: len(re.findall(r"\d:\d\d \S+: checks on the base\n", said.read_text())) > 1, said.read_text)
    world.release()

    assert finalize.communicate()[0].startswith("[")
    assert "\x1b" not in said.read_text()
