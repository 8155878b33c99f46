"""The log: damaged, foreign, old and long."""

import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import get_args

import msgspec
import pytest
from harness.logs import line, seed
from hypothesis import given
from hypothesis import strategies as st

from autoresearchd.base import paths
from autoresearchd.log import records, rows
from autoresearchd.log.fold import effects
from autoresearchd.log.log import Log

FIXTURES = Path(__file__).parents[1] / "fixtures"


def experiment(number, cost, time=None):
    start = line("start", time, id=number, reserved_usd=2)
    end = line("experiment", id=number, status="discard", reason="no_change", commit=None, cost_usd=cost)
    return start + end


def test_bad_lines_are_skipped_and_reported_and_the_next_row_is_whole(world):
    world.app()
    foreign = line("weather", sky="blue") + line("experiment", id=2, status="novel", reason="new", colour="red")
    seed(world, experiment(1, 0.5) + "\0\0garbage\n" + foreign + "x" * 2_000_000 + '\n{"v":1,"type":"sta')
    assert "skipped 3 unreadable line(s), the first at line 3" in world.cli("status").stdout
    world.cli("run", "app", "-n", 1)
    assert [(row["id"], row["status"]) for row in world.json("log")] == [(1, "discard"), (2, "novel"), (3, "discard")]


def test_the_last_resolution_counts(world):
    world.app()
    text = line("experiment", id=1, status="held", reason="improved", commit="c")
    for status, kept in (("rejected", 0), ("keep", 1), ("keep", 1), ("discard", 0)):
        text += line("resolution", id=1, status=status, commit="c")
        seed(world, text)
        assert (world.json("log")[0]["status"], world.status()["kept"]) == (status, kept)


@pytest.mark.slow
def test_a_constant_metric_stays_constant_however_long_it_keeps_winning(world):
    world.app()
    world.run("true")
    with (world.state / "log.jsonl").open("a") as log:
        for tree in range(50):
            log.write(line("readings", segment=1, series="metric", tree=str(tree), base=[tree] * 2, candidate=[1] * 2))
    assert world.run("echo 90 > value.txt")[0]["metric"]["runs"] == 4


def test_spending_counts_on_the_local_day_of_the_start_row(world):
    world.app()
    now = datetime.now(UTC)  # In the world, it is about noon.
    seed(world, experiment(1, 4, now - timedelta(hours=14)) + experiment(2, 1, now - timedelta(hours=11)))
    assert world.json("status")["budget"]["spent_usd"] == 1


def test_the_checkpoint_is_disposable_and_follows_the_log(world):
    world.app(stop={"without_gain": 10**6})
    seed(world, "".join(experiment(number, 0.001) for number in range(1, 2001)))
    first = world.json("status")
    checkpoint = world.state / "checkpoint.json"
    assert first["projects"][0]["experiments"] == 2000
    assert checkpoint.stat().st_size < 30_000
    assert world.json("status") == first
    checkpoint.write_text("{")
    assert world.json("status") == first
    seed(world, "".join(experiment(number, 0.002) for number in range(1, 2002)))
    assert world.json("status")["budget"]["spent_usd"] == 4.002


@pytest.mark.slow
def test_old_output_is_pruned_but_not_samples_or_patches(world):
    world.app(stop={"without_gain": 10**6}, stuck={"after": 10**6})
    world.run("echo 110 > value.txt")
    with (world.state / "log.jsonl").open("a") as log:
        log.writelines(experiment(number, 0) for number in range(2, records.KEEP_OUTPUT_OF + 1))
    world.run("true")
    assert sorted(file.name for file in (world.state / "experiments/app").glob("0001.*")) == ["0001.json", "0001.patch"]


def test_the_state_that_format_1_wrote_opens_whole(world):
    """Released logs must stay readable. Never regenerate this fixture; add another beside it."""
    shutil.copytree(FIXTURES / "format-1/state", world.state)
    shutil.copy(FIXTURES / "format-1/autoresearch.yaml", world.config_file)
    world.repo().git("fetch", "--update-head-ok", str(FIXTURES / "format-1/app.bundle"), "+refs/*:refs/*")
    status = world.json("status")
    assert [warning for warning in status["warnings"] if "unreadable" in warning] == []
    assert [status["projects"][0][key] for key in ("state", "experiments", "kept")] == ["paused", 9, 2]
    statuses = [row["status"] for row in world.json("log")]
    assert statuses == ["keep", "reverted", "discard", "discard", "discard", "error", "keep", "rejected", "held"]
    assert len(world.json("show", "app", "1")["comparisons"][0]["samples"]) == 4
    assert world.json("audit") == {"ok": True, "experiments": 9, "problems": [], "notes": []}


def test_what_every_mode_wrote_in_format_1_opens_whole(world):
    """Never regenerate this one either."""
    fixture = FIXTURES / "format-1-modes"
    shutil.copytree(fixture / "state", world.state)
    shutil.copy(fixture / "autoresearch.yaml", world.config_file)
    for bundle in fixture.glob("*.bundle"):
        world.repo(bundle.stem).git("fetch", "--update-head-ok", str(bundle), "+refs/*:refs/*")
    status = world.json("status")
    assert [warning for warning in status["warnings"] if "unreadable" in warning] == []
    assert [(each["name"], each["experiments"], each["needs"][0]["kind"]) for each in status["projects"]] == [
        ("app", 2, "suggestion"),
        ("service", 2, "findings"),
        ("mean", 1, "findings"),
        ("paper", 1, "held"),
    ]
    app, service, _, paper = status["projects"]
    assert (app["state"], app["steering"], app["questions"]) == ("done", ["Keep the API."], [])
    assert (service["findings"], paper["held"][0]["basis"]) == (1, "model-judged")
    assert "Cache the table" in world.cli("idea", "app").stdout
    assert "imported" in Path(world.cli("wiki", "app").stdout.strip()).read_text().lower()
    assert world.json("audit")["problems"] == []


def test_every_type_of_row_has_an_effect_on_the_fold():
    assert set(effects._EFFECTS) == set(get_args(rows.Known))


ROWS = (FIXTURES / "format-1/state/log.jsonl").read_bytes().splitlines(keepends=True)


@given(st.lists(st.sampled_from(ROWS) | st.binary(max_size=20), max_size=30), st.floats(0, 1))
def test_reading_in_two_parts_gives_what_reading_at_once_does(lines, cut):
    data = b"".join(lines)
    middle = int(len(data) * cut)
    paths.ensure(paths.state_dir())
    paths.log_file().write_bytes(data[:middle])
    in_parts = Log()
    in_parts.history()
    with paths.log_file().open("ab") as log:
        log.write(data[middle:])
    assert msgspec.json.encode(in_parts.history()) == msgspec.json.encode(Log().history())
    assert in_parts.damage() == Log().damage()
