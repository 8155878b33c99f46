"""`export`: our results, as other tools and spreadsheets read them."""

import csv
import json

import pytest
from harness.parts import GO_ON, value
from harness.world import says
from test_import import imported

FORMULA = '=HYPERLINK("x")\tand\nmore'


def table(world):
    first, *lines = world.cli("export", "app", "--format", "tsv").stdout.splitlines()
    return first, list(csv.DictReader(lines, delimiter="\t"))


def pi_log(world):
    return [json.loads(line) for line in world.cli("export", "app", "--format", "jsonl").stdout.splitlines()]


@pytest.mark.slow
def test_both_formats_tell_what_happened_and_can_be_imported(world):
    repo = world.app(**GO_ON)
    world.run(
        value(80, "cache the table", hypothesis="it is hot"),
        value(90, FORMULA),
        f"touch broken\n{says(description='drop the index')}",
        value("nan", "1e5"),
        says(description="look around"),
    )

    direction, rows = table(world)
    assert direction == "# metric_direction: lower_is_better"
    assert list(rows[0]) == ["iteration", "commit", "metric", "delta", "guard", "status", "description"]
    assert [[cell for name, cell in row.items() if name != "commit"] for row in rows] == [
        ["0", "100", "-", "-", "baseline", "baseline of score"],
        ["1", "80", "-20", "pass", "keep", "cache the table"],
        ["2", "90", "10", "-", "discard", '\'=HYPERLINK("x") and more'],
        ["3", "-", "-", "fail", "discard", "[checks_failed] drop the index"],
        ["4", "-", "-", "-", "crash", "[metric_error] 1e5"],
        ["5", "-", "-", "-", "no-op", "[no_change] look around"],
    ]
    assert repo.tip().startswith(rows[1]["commit"])

    config, *runs = pi_log(world)
    assert config == {
        "type": "config",
        "name": "app",
        "metricName": "score",
        "metricUnit": "",
        "bestDirection": "lower",
    }
    assert [(run["run"], run["status"], run["metric"]) for run in runs] == [
        (1, "keep", 100),
        (2, "keep", 80),
        (3, "discard", 90),
        (4, "checks_failed", 0),
        (5, "crash", 0),
        (6, "crash", 0),
    ]
    assert runs[1]["asi"] == {"hypothesis": "it is hot", "reason": "improved", "experiment": 1, "status": "keep"}

    for form in ("tsv", "jsonl"):
        repo.write({"exported": world.cli("export", "app", "--format", form).stdout})
        assert world.json("import", "app/exported")["added"] == 6
    read = imported(world, "status", "value", "description")
    assert read[1:3] == read[7:9] == [("keep", 80, "cache the table"), ("discard", 90, '=HYPERLINK("x") and more')]
    assert table(world)[1] == rows  # What was imported is not passed on.


@pytest.mark.slow
def test_only_what_stands_on_the_branch_is_a_keep(world):
    world.app(merge="review")
    world.run(value(90, "first"), value(80, "second"), value(70, "third"), value(60, "fourth"))
    for action, number in (("accept", 2), ("reject", 4), ("revert", 2)):
        world.cli(action, "app", number)

    told = [(row["status"], row["description"]) for row in table(world)[1][1:]]

    assert told[:2] == [("keep", "first"), ("discard", "[merged, then reverted] second")]
    assert told[2:] == [("discard", "[held: won, not merged yet] third"), ("discard", "[won, then rejected] fourth")]
    assert [(run["status"], run["description"]) for run in pi_log(world)[2:]] == told


@pytest.mark.slow
def test_each_segment_keeps_its_own_metric_after_the_config_is_gone(world):
    repo = world.app({"speed.sh": 'echo "METRIC speed=$(cat value.txt)"\n'})
    assert "no results of its own yet" in world.cli("export", "app", code=1).stderr
    world.run(value(80, "lower it"))
    world.configure(world.project(repo, metric={"name": "speed", "command": "sh speed.sh", "direction": "higher"}))
    world.run(value(95, "raise it"))
    world.config_file.unlink()

    log = pi_log(world)

    configs = [(row["metricName"], row["bestDirection"]) for row in log if "type" in row]
    assert configs == [("score", "lower"), ("speed", "higher")]
    runs = [(row["run"], row["segment"], row["metric"]) for row in log if "run" in row]
    assert runs == [(1, 0, 100), (2, 0, 80), (3, 1, 80), (4, 1, 95)]
    repo.write({"exported": world.cli("export", "app").stdout})
    world.configure(world.project(repo))
    world.cli("import", "app/exported")
    assert imported(world, "direction", "baseline")[1::2] == [("lower", 100), ("higher", 80)]
