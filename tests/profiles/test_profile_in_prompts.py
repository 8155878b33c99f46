"""When a profile is taken, and what prompts and `doctor` make of it."""

import pytest
from harness.world import METRIC, verdicts
from profiled import BENCH, in_prompt, items, python_app

# A file that it named would be frozen.
COUNTS_ITS_RUNS = 'echo >> "$SHARED/profiles"; echo "hot: $PWD/$(ls va*) is $(cat va*)"'


def profile_check(world):
    checks = world.json("doctor", "app", code=None)["checks"]
    return next(check for check in checks if check["check"] == "profile")


@pytest.mark.slow
def test_the_prompt_has_the_hot_code_and_marks_where_attempts_went(world):
    python_app(world)

    world.run("sed -i 's/range(40)/range(39)/' lib.py", "sed -i 's/^import re/import re, os/' lib.py", "true")

    profile = in_prompt(world, 1)
    assert "`scan` (lib.py:4), from `work`" in items(profile, "Functions")[0]
    assert "lib.py:6 `re.findall(" in items(profile, "Lines")[0]
    assert "bench.py" not in profile
    assert "Tried" not in profile
    later = in_prompt(world, 3)
    assert items(later, "Functions")[0].endswith("Tried in #1 (discard)")
    assert later.count("Tried") == 1


@pytest.mark.slow
def test_the_users_command_runs_once_for_each_base(world):
    world.app(profile=COUNTS_ITS_RUNS)

    world.run("echo 110 > value.txt")
    world.run("echo 90 > value.txt", "echo 120 > value.txt")

    assert "hot: value.txt is 100" in in_prompt(world, 1)
    assert "hot: value.txt is 100" in in_prompt(world, 2)
    assert "hot: value.txt is 90" in in_prompt(world, 3)
    assert (world.shared / "profiles").read_text() == "\n\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "reason"),
    [("exit 3", "exited with 3"), (":", "printed nothing"), ("sleep 600", "ran past the time limit")],
)
def test_a_profile_that_fails_is_told_of_and_the_experiment_goes_on(world, command, reason):
    world.app(profile=command, time_limit_minutes=0.05)

    assert verdicts(world.run("echo 90 > value.txt")) == [("keep", "improved")]
    assert f"No profile could be taken: `{command}` {reason}" in in_prompt(world)


@pytest.mark.slow
def test_a_command_that_fails_only_under_the_profiler_does_not_stop_the_experiment(world):
    fails = 'import psutil\nassert all(parent.name() != "py-spy" for parent in psutil.Process().parents())\n'
    python_app(world, {"bench.py": fails + BENCH})

    assert verdicts(world.run("echo 90 > value.txt")) == [("keep", "improved")]
    assert "No profile could be taken: `sh bench.sh` exited with 1" in in_prompt(world)


def test_a_slow_metric_is_not_profiled(world):
    world.app(profile=COUNTS_ITS_RUNS, metric=METRIC | {"slow": True})

    world.run("true")

    assert in_prompt(world) is None
    assert not (world.shared / "profiles").exists()


def test_no_command_runs_where_a_profiler_could_see_nothing(world):
    counted = {"check.sh": 'echo >> "$SHARED/$(cat name)"', "bench.sh": "sh check.sh; echo METRIC score=1"}
    projects = [
        world.project(world.repo(name, counted | {"name": name, "notes.txt": ""}), profile=setting)
        for name, setting in (("wanted", True), ("unwanted", False))
    ]
    world.configure(*projects)

    world.run("true", project="wanted")
    world.run("true", project="unwanted")

    assert (world.shared / "wanted").read_text() == (world.shared / "unwanted").read_text()
    assert "## Profile" not in world.saved(1, "prompt.md", "wanted")


@pytest.mark.slow
@pytest.mark.parametrize(("setting", "is_profiled"), [("auto", False), (True, True)])
def test_another_metric_than_time_is_profiled_on_request(world, setting, is_profiled):
    python_app(world, {"bench.sh": "python3 bench.py && echo METRIC score=1"}, metric=METRIC, profile=setting)

    world.run("true")

    assert ("`scan`" in (in_prompt(world) or "")) == is_profiled


@pytest.mark.slow
def test_doctor_shows_the_hot_functions(world):
    python_app(world)

    check = profile_check(world)

    assert check["status"] == "ok"
    assert "scan (lib.py:4)" in check["detail"].split("\n")[1]


@pytest.mark.slow
def test_doctor_warns_when_the_time_is_out_of_reach(world):
    python_app(world, {"other.py": "", "bench.py": "import other\n" + BENCH}, scope=["other.py"])

    check = profile_check(world)

    assert check["status"] == "warning"
    assert "widen `scope`" in check["detail"]
    assert check["values"]["editable_share"] < 0.2
