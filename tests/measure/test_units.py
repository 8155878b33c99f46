"""A change of unit is converted or refused. It is never a gain."""

import pytest
from harness.parts import GO_ON
from harness.world import METRIC, verdicts

from autoresearchd.measure import units
from autoresearchd.measure.scanner import Scanner

CELL = r"^parse\s+([\d.]+)"


def printing(world, output, **metric):
    """Make a project whose benchmark prints a file that the agent may edit."""
    return world.app({"output.txt": output, "bench.sh": "cat output.txt"}, metric=METRIC | metric, **GO_ON)


def prints(output):
    return f"printf '{output}' > output.txt"


def heading_of(output):
    scanner = Scanner("metric", CELL)
    for line in output.splitlines():
        scanner.feed(line)
    return scanner.result().heading


@pytest.mark.parametrize(
    ("value", "unit", "wanted", "converted"),
    [
        (550, "us", "ms", 0.55),
        (1.1, "ms", "µs", 1100),
        (1.5, "minute", "s", 90),
        (2, "ms/op", "ns/op", 2e6),
        (1, "GiB/s", "MiB/s", 1024),
        (7, "apple", "apple", 7),
        (1, "MB", "kB", None),
        (1, "ms", "", None),
        (1, "ms", "B", None),
        (1, "ms/op", "ms/B", None),
    ],
)
def test_conversion(value, unit, wanted, converted):
    assert units.convert(value, unit, wanted) == converted


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Name (time in us)  Min\n---\nparse 900", "Name (time in ms)  Min\n---\nparse 3.1"),
        ("Time [s]\nparse 50", "Time [min]\nparse 3"),
        ("name,time_ns\nparse 900", "name,time_us\nparse 3"),
        ("(time in ms)\nlex 4\n(time in us)\nparse 900", "(time in ms)\nlex 4\n(time in ms)\nparse 3"),
        ("OPS (Kops/s)\nparse 1.1", "OPS\nparse 900"),
        ("parse 900 ± 4 us", "parse 3.1 ± 0.1 ms"),
        ("parse 1.1 Mops/s", "parse 900 Kops/s"),
        ("parse 1.1 k", "parse 900"),
    ],
)
def test_a_unit_apart_from_the_number_is_noticed(one, other):
    assert heading_of(one) != heading_of(other)


def test_the_units_of_other_numbers_do_not_matter():
    assert heading_of("built in 900 ms\nparse 5 items in 80ms") == heading_of("built in 1.2 s\nparse 5 items in 1s")


def test_a_slowdown_that_changes_a_tables_heading_is_not_merged(world):
    printing(world, "Name (time in us)\nparse 900\n", name=None, pattern=CELL)

    slower, faster = world.run(prints(r"Name (time in ms)\nparse 3.15\n"), prints(r"Name (time in us)\nparse 450\n"))

    assert verdicts([slower, faster]) == [("discard", "metric_error"), ("keep", "improved")]
    assert "from 'us' to 'ms'" in slower["detail"]
    prompt = world.saved(1, "prompt.md")
    assert "Make metric lower" not in prompt
    assert f"The metric is the number that `{CELL}` finds in the output of `sh bench.sh`" in prompt


def test_a_segment_keeps_to_the_unit_of_its_first_reading(world):
    repo = printing(world, "score: 1.10ms\n", bounds=[0.1, 5000])

    slower, faster = world.run(prints("score: 1s"), prints("score: 550us"))
    repo.commit({"notes.txt": "The user's commit needs a new baseline.\n"})
    (later,) = world.run(prints("score: 275000ns"))

    assert verdicts([slower, faster, later]) == [("discard", "worse"), ("keep", "improved"), ("keep", "improved")]
    assert [faster["metric"][key] for key in ("before", "after", "unit", "gain")] == [1.1, 0.55, "ms", 0.5]
    assert [later["metric"][key] for key in ("before", "after", "unit")] == [0.55, 0.275, "ms"]
    world.cli("audit")
