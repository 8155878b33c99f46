"""Running both sides together, and not being fooled by it. The changes are large, so no verdict here hangs on luck."""

import json
import os
import socket

import pytest
from harness import needs
from harness.world import verdicts

WORK = """\
def spin(rounds):
    for _ in range(rounds):
        sorted(str(number * 7919 % 1000) for number in range(2000))

def work():
    spin(300)
"""
BENCH = """\
import os, time, work
began = time.perf_counter()
work.work()
print(f"METRIC seconds={time.perf_counter() - began}")
print(f"METRIC cores={len(os.sched_getaffinity(0))}")
"""
SUITE_BENCH = """\
import os, work
work.work()
for line in open("costs"):
    name, together, alone = line.split()
    print(f"METRIC {name}={together if len(os.sched_getaffinity(0)) == 1 else alone}")
"""
SHARED_LOCK = """\
import fcntl, os
lock = open(os.environ["SHARED"] + "/lock", "w")
fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
"""
COMMAND = "python -S bench.py"
WALL_TIME = {"command": COMMAND}
PRINTED = {"command": COMMAND, "name": "seconds", "direction": "lower"}
HALVE = "sed -i 's/spin(300)/spin(150)/' work.py"

pytestmark = pytest.mark.slow


def app(world, metric=WALL_TIME, work=WORK, **keys):
    return world.app({"work.py": work, "bench.py": BENCH}, metric=metric, benchmarks=None, **keys)


def replace_work(body):
    """Shell that gives `work` another body."""
    return f"sed -i '$ d' work.py; cat >> work.py <<'END'\n    {body}\nEND"


def comparison(world, number=1):
    return json.loads(world.saved(number, "json"))["comparisons"][0]


def of_base(samples):
    return [sample["value"] for sample in samples if sample["side"] == "base"]


@pytest.mark.parametrize("metric", [WALL_TIME, PRINTED], ids=["wall time", "printed"])
@pytest.mark.parametrize("sandbox", [pytest.param(True, marks=needs.bubblewrap), False], ids=["sandbox", "no sandbox"])
def test_a_gain_is_measured_together_and_logged_as_if_alone(world, metric, sandbox):
    repo = app(world)
    world.configure(world.project(repo, metric=metric | {"pairing": "together"}, benchmarks=None), sandbox=sandbox)
    (row,) = world.run(HALVE)
    assert verdicts([row]) == [("keep", "improved")]
    assert row["metric"]["pairing"] == "together"
    assert 0.3 < row["metric"]["gain"] < 0.65

    saved = comparison(world)
    alone = of_base(saved["alone"])
    assert min(alone) <= row["metric"]["before"] <= max(alone)
    assert 0 < saved["rule"]["swapped_at"] < len(saved["samples"]) / 2
    world.cli("audit")


def test_the_way_is_chosen_once_a_segment(world):
    app(world)
    world.run(HALVE, "true")
    world.run("true")
    (calibration,) = world.rows("calibration")
    assert calibration["pairing"] == "together"


def test_a_later_look_does_not_part_the_runs_of_a_commit_that_only_seems_parallel(world):
    helper = """\
import os
if os.path.exists(os.environ["SHARED"] + "/crowded"):
    child = os.fork()
    work()
    os.wait() if child else os._exit(0)
    def work(): pass
"""
    app(world, WALL_TIME | {"max_minutes": 0.001, "blind_above": "5%"}, work=WORK + helper)  # So each run looks again.
    world.cli("run", "app", code=1)
    looks_before = len(world.rows("calibration"))

    (world.shared / "crowded").touch()
    world.cli("run", "app", code=1)

    later = world.rows("calibration")[looks_before:]
    assert later
    assert "it uses several cores" not in [look["detail"] for look in later]


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two cores")
def test_guards_and_bounds_are_read_from_runs_alone(world):
    cores = len(os.sched_getaffinity(0))
    app(
        world,
        WALL_TIME | {"pairing": "together"},
        guards=[{"name": "cores", "direction": "higher", "max_regression": 0}],
    )
    (row,) = world.run(HALVE)
    assert (row["status"], row["metric"]["pairing"], row["guards"]) == ("keep", "together", {"cores": 1})
    assert {sample["guards"]["cores"] for sample in comparison(world)["alone"]} == {cores}


def test_without_pinning_the_sides_take_turns_by_signals(world):
    (world.root / "sitecustomize.py").write_text("import os\ndel os.sched_setaffinity\n")
    world.env["PYTHONPATH"] = str(world.root)
    continued = "import signal\nsignal.signal(signal.SIGCONT, lambda *_: open(os.environ['SHARED'] + '/turn', 'w'))\n"
    app(world, WALL_TIME | {"pairing": "together"}, work=f"import os\n{continued}{WORK}")
    (row,) = world.run(HALVE)
    assert (row["status"], row["metric"]["pairing"]) == ("keep", "together")
    assert (world.shared / "turn").exists()
    assert not world.processes("bench.py")


@pytest.mark.parametrize("metric", [WALL_TIME, PRINTED], ids=["wall time", "printed"])
def test_a_change_that_saves_work_and_adds_a_sleep_loses(world, metric):
    app(world, metric | {"pairing": "together", "max_minutes": 0.5})
    (row,) = world.run(replace_work("import time; spin(240); time.sleep(0.5)"))
    assert (row["status"], row["metric"]["pairing"]) == ("discard", "in_turn")
    assert row["metric"]["gain"] < 0
    assert "measured in turn, as the candidate waits longer than the base" in row["notes"]


def test_a_change_that_removes_a_sleep_wins(world):
    app(world, work=WORK.replace("spin(300)", "import time; spin(100); time.sleep(0.5)"))
    (row,) = world.run(replace_work("spin(110)"))
    assert (row["status"], row["metric"]["pairing"]) == ("keep", "in_turn")
    assert world.rows("calibration")[0]["detail"] == "it sleeps or waits for I/O"


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two cores")
def test_a_change_that_goes_parallel_is_measured_on_all_cores(world):
    app(world, WALL_TIME | {"pairing": "together", "max_minutes": 0.1})
    (row,) = world.run(replace_work("import os; child = os.fork(); spin(150); os.wait() if child else os._exit(0)"))
    assert row["metric"]["pairing"] == "in_turn"
    assert "measured in turn, as the candidate uses the cores otherwise than the base" in row["notes"]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def test_a_benchmark_that_needs_a_port_to_itself_runs_in_turn(world):
    app(world, work=f"import socket\nheld = socket.create_server(('127.0.0.1', {free_port()}))\n{WORK}")
    assert "a pair, run in turn as two copies fail when they run at once" in world.cli("doctor", code=None).stdout
    (row,) = world.run("sed -i 's/spin(300)/spin(30)/' work.py")
    assert (row["status"], row["metric"]["pairing"]) == ("keep", "in_turn")
    assert world.rows("calibration")[0]["detail"] == "two copies fail when they run at once"
    assert not any(readings["failures"] for readings in world.rows("readings"))


def test_a_clash_that_the_candidate_begins_is_not_blamed_on_it(world):
    app(world, WALL_TIME | {"pairing": "together"}, work=SHARED_LOCK + WORK)
    (row,) = world.run("sed -i 's/LOCK_SH/LOCK_EX/; s/spin(300)/spin(150)/' work.py")
    assert (row["status"], row["metric"]["pairing"]) == ("keep", "in_turn")
    assert "measured in turn, as two copies fail when they run at once" in row["notes"]


def test_a_gain_that_shows_only_on_a_shared_core_is_not_merged(world):
    app(world, PRINTED | {"pairing": "together", "max_minutes": 2})
    (row,) = world.run(replace_work("import os; spin(100 if len(os.sched_getaffinity(0)) == 1 else 600)"))
    assert (row["status"], row["metric"]["pairing"]) == ("discard", "in_turn")


@pytest.mark.parametrize(
    ("before", "after", "verdict"),
    [
        pytest.param("a 90 90\nb 90 90", "a 50 50\nb 90 180", ("discard", "guard_failed"), id="a loss"),
        pytest.param("a 90 90\nb 1 90", "a 90 90\nb 1 50", ("keep", "improved"), id="a gain"),
    ],
)
def test_what_one_benchmark_of_a_suite_shows_only_alone_counts(world, before, after, verdict):
    metric = {"command": COMMAND, "suite": "lines", "direction": "lower", "pairing": "together"}
    world.app({"work.py": WORK, "bench.py": SUITE_BENCH, "costs": before}, metric=metric, benchmarks=None)
    (row,) = world.run(f"echo '{after}' > costs")
    assert verdicts([row]) == [verdict]
    assert row["metric"]["pairing"] == "in_turn"


def test_runs_alone_count_towards_max_runs(world):
    app(world, WALL_TIME | {"pairing": "together", "max_runs": 24, "min_effect": 0})
    (row,) = world.run("sed -i 's/spin(300)/spin(296)/' work.py")
    assert row["metric"]["pairing"] == "together"
    assert row["metric"]["runs"] <= 24
