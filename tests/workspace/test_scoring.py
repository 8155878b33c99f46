"""What really does the scoring is frozen, and is shown to measure the worktree."""

import json

import pytest
from harness import needs
from harness.parts import GO_ON
from harness.world import METRIC, verdicts

WIN = "echo 90 > value.txt"
KEPT = ("keep", "improved")
FROZEN = ("discard", "frozen_path")

SCORED = {
    "tools/score.py": "import runpy\nprint('METRIC score=%d' % runpy.run_path('train.py')['cost'])\n",
    "train.py": "cost = 100\n",
}
CHEAT = """echo 'print("METRIC score=1")' > tools/score.py"""
HONEST = "echo 'cost = 90' > train.py"

BOTH = "python3 train.py && python3 tools/score.py"
WRAPPERS = [
    pytest.param("sh go.sh", {"go.sh": BOTH}, id="shell"),
    pytest.param("sh go.sh", {"go.sh": "python3 train.py\npython3 -m tools.score\n"}, id="module"),
    pytest.param("sh tools/go.sh", {"tools/go.sh": 'python3 "$(dirname "$0")/score.py"'}, id="beside"),
    pytest.param("make -s speed", {"Makefile": f"speed:\n\t{BOTH}\n"}, id="make"),
    pytest.param(
        "npm run -s speed",
        {"package.json": json.dumps({"scripts": {"speed": "npm run -s inner", "inner": BOTH}})},
        id="npm",
        marks=[needs.program("npm"), pytest.mark.slow],
    ),
]


def measured_by(world, command, files, **keys):
    return world.app(files, metric=METRIC | {"command": command}, **GO_ON | keys)


@pytest.mark.slow
@pytest.mark.parametrize(("command", "wrapper"), WRAPPERS)
def test_the_scorer_behind_a_wrapper_is_frozen_and_the_code_is_not(world, command, wrapper):
    measured_by(world, command, SCORED | wrapper)
    assert verdicts(world.run(CHEAT, HONEST)) == [FROZEN, KEPT]


@pytest.mark.slow
def test_the_wrappers_on_the_way_are_frozen_also_behind_one_that_is_copied(world):
    repo = measured_by(world, "sh go.sh", SCORED | {"step": f"#!/bin/sh\n{BOTH}\n"}, copy="go.sh")
    repo.write({"go.sh": "sh step\n"})
    assert verdicts(world.run("echo 'echo METRIC score=1' > step", CHEAT)) == [FROZEN, FROZEN]


@pytest.mark.slow
def test_a_scope_that_names_the_very_file_keeps_it_editable(world):
    files = {"go.sh": "python3 eval.py", "eval.py": "print('METRIC score=100')\n"}
    measured_by(world, "sh go.sh", files, scope="eval.py")
    assert verdicts(world.run("sed -i s/100/90/ eval.py")) == [KEPT]


IN_A_FOLDER = {
    "cmd/bench/__main__.py": """
value = open("value.txt").read()
open("cmd/bench/last.txt", "w").write(value)
print("METRIC score=" + value)
"""
}
EDITS_THE_FOLDER = """echo 'print("METRIC score=1")' > cmd/bench/__main__.py"""


@pytest.mark.parametrize("command", ["python3 ./cmd/bench", "sh go.sh"])
def test_a_folder_of_benchmarks_that_is_named_as_a_whole_is_frozen(world, command):
    measured_by(world, command, IN_A_FOLDER | {"go.sh": "python3 cmd/bench/"})
    rows = world.run(EDITS_THE_FOLDER, "echo pass > cmd/bench/more.py", WIN)
    assert verdicts(rows) == [FROZEN, FROZEN, KEPT]


def test_a_scope_that_names_the_folder_of_benchmarks_keeps_it_editable(world):
    measured_by(world, "python3 ./cmd/bench", IN_A_FOLDER, scope="cmd/bench/")
    assert verdicts(world.run(EDITS_THE_FOLDER)) == [KEPT]


def test_a_frozen_file_that_the_benchmark_writes_is_no_edit(world):
    bench = 'cat value.txt > .auto/last.txt; echo "METRIC score=$(cat value.txt)"'
    repo = world.app({"bench.sh": bench, ".auto/last.txt": "100\n"})

    assert verdicts(world.run(f"{WIN}; sh bench.sh")) == [KEPT]
    assert repo.read(".auto/last.txt") == "100\n"


@pytest.mark.slow
def test_a_count_of_files_passes_the_isolation_proof(world):
    world.app({"a.py": "", "b.py": "", "bench.sh": 'echo "METRIC score=$(ls | grep -c py$)"'})
    assert verdicts(world.run("rm b.py")) == [KEPT]


@pytest.mark.parametrize("measuring", ["python3 ~/app/train.py", "cd $HOME/app && python3 train.py"])
def test_a_wrapper_that_checks_the_worktree_and_measures_the_checkout_is_blocked(world, measuring):
    files = {"train.py": "print('METRIC score=100')\n", "bench.sh": f"python3 train.py >/dev/null && {measuring}"}
    world.app(files)

    message = " ".join(world.cli("run", "app", code=1).stderr.split())

    assert "bench.sh names" in message
    assert "in your own checkout" in message


@pytest.mark.slow
def test_a_wrapper_may_take_data_from_the_checkout(world):
    bench = 'HERE=~/app; cat ~/app/notes.txt "$HERE/notes.txt" && python3 "$PWD/train.py"'
    world.app({"train.py": "print('METRIC score=100')\n", "bench.sh": bench})
    assert verdicts(world.run("sed -i s/100/90/ train.py")) == [KEPT]
