"""Judging a suite. Its benchmarks are the lines of a file, so each verdict is exact."""

import pytest
from harness.parts import GO_ON
from harness.world import verdicts

COSTS = "parse=100ms\nrender=200ms\nsave=3s\n"
SUITE = {"suite": "lines", "direction": "lower", "command": "sh bench.sh"}


def suite(world, **keys):
    files = {"costs": COSTS, "bench.sh": "sed 's/^/METRIC /' costs"}
    return world.app(files, **({"metric": SUITE} | GO_ON | keys))


def sets(**costs):
    return "\n".join(f"sed -i 's/^{name}=.*/{name}={cost}/' costs" for name, cost in costs.items())


def table_rows(text, name):
    return [line.split() for line in text.splitlines() if line.removeprefix("Suite").split()[:1] == [name]]


@pytest.mark.slow
def test_a_gain_in_one_benchmark_is_merged_and_shown_everywhere(world):
    repo = suite(world)
    before = repo.tip()

    won, _ = world.run(sets(parse="90000us"), "echo >> notes.txt")

    assert verdicts([won]) == [("keep", "improved")]
    parse, render, _ = won["metric"]["benchmarks"]
    assert (parse["name"], parse["unit"], parse["before"]) == ("parse", "ms", 100)
    assert (parse["after"], parse["gain"], render["gain"]) == pytest.approx((90, 0.1, 0))
    views = [
        repo.git("log", "-1", "--format=%b"),
        world.cli("show", "app", "1").stdout,
        world.cli("report").stdout,
        world.cli("compare", "app", before, "main").stdout,
        world.saved(2, "prompt.md"),
    ]
    for view in views:
        assert [row[:6] for row in table_rows(view, "parse")] == [["parse", "100", "ms", "90", "ms", "+10.0%"]], view
    world.cli("report", "--html", world.root / "report.html")
    assert table_rows((world.root / "report.html").read_text(), "parse")
    assert "- save" in world.saved(1, "prompt.md")
    assert len(world.json("compare", "app", before, "main")["benchmarks"]) == 3
    world.cli("audit")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("names", "shown"),
    [
        (["a.py::parse", "b.py::render"], "parse"),
        (["a.py::parse", "b.py::parse"], "a.py::parse"),
    ],
)
def test_the_table_leaves_out_files_unless_they_tell_benchmarks_apart(world, names, shown):
    repo = suite(world)
    repo.commit({"costs": f"{names[0]}=100\n{names[1]}=50\n"})

    world.run("sed -i s/100/90/ costs")

    assert table_rows(world.cli("show", "app", "1").stdout, shown)


@pytest.mark.slow
def test_what_is_not_merged(world):
    repo = suite(world)
    before = repo.tip()

    rows = world.run(
        sets(parse="20ms", render="370ms"),
        sets(parse="98ms", render="208ms", save="3.12s"),
        sets(parse="50ms") + "\nsed -i /save/d costs",
        sets(parse="50ms", save="3parsecs"),
        "echo >> notes.txt",
    )

    reasons = [reason for _, reason in verdicts(rows)]
    assert reasons == ["guard_failed", "worse", "metric_error", "metric_error", "not_better"]
    assert "render is 85.0% worse" in rows[0]["detail"]
    assert "save gave no result" in rows[2]["detail"]
    assert repo.tip() == before


@pytest.mark.slow
def test_a_benchmarks_losses_add_up_over_merges_and_a_revert_gives_them_back(world):
    suite(world)

    first, second = world.run(sets(parse="80ms", render="206ms"), sets(save="2s", render="212ms"))
    world.cli("revert", "app", "1")
    [third] = world.run(sets(save="2s", render="206ms"))

    assert verdicts([first, second, third]) == [("keep", "improved"), ("discard", "guard_failed"), ("keep", "improved")]
    assert "1.9% left to lose" in second["detail"]


@pytest.mark.slow
def test_a_suite_may_be_of_rates_and_have_a_guard_and_a_holdout(world):
    guard = {"name": "save", "direction": "lower", "max_regression": "1%"}
    suite(world, metric=SUITE | {"direction": "higher"}, guards=[guard], holdout="sh bench.sh | grep parse")

    rows = world.run(sets(parse="120ms", save="4s"), sets(render="300ms"), sets(parse="120ms"))

    assert [reason for _, reason in verdicts(rows)] == ["guard_failed", "holdout_failed", "improved"]
    assert [each["name"] for each in rows[2]["metric"]["benchmarks"]] == ["parse", "render"]


def test_where_the_tool_can_skip_no_benchmark_all_that_it_gives_is_kept(world):
    suite(world, metric=SUITE | {"pairing": "in_turn"})

    world.run(sets(parse="90ms"))

    [comparison] = world.json("show", "app", "1")["comparisons"]
    assert list(comparison["samples"][-1]["benchmarks"]) == ["parse", "render", "save"]


@pytest.mark.slow
def test_a_suite_that_appears_starts_a_new_segment_and_none_keeps_wall_time(world):
    go_line = "printf 'BenchmarkParse \\t 100\\t %s ns/op\\n' $(cat value.txt)"
    keys = {"metric": {"command": "sh speed.sh", "max_runs": 8}, "critic": False} | GO_ON
    repo = world.app({"speed.sh": ". ./inner", "inner": "true"}, **keys)
    world.run("echo >> notes.txt")

    repo.commit({"inner": go_line})
    world.run("echo 50 > value.txt")
    keys["metric"] |= {"suite": "none"}
    world.configure(world.project(repo, **keys))
    world.run("echo 40 > value.txt")

    found = [(row["segment"], row["suite"]) for row in world.rows("baseline")]
    assert found == [(1, "none"), (2, "go"), (3, "none")]


@pytest.mark.slow
def test_code_that_prints_a_result_of_its_own_is_not_merged(world):
    go_line = "printf 'BenchmarkParse \\t 100\\t %s ns/op\\n' "
    files = {"speed.sh": f". ./inner\n{go_line} 100", "inner": "true"}
    world.app(files, metric={"command": "sh speed.sh", "suite": "go"}, **GO_ON)

    [row] = world.run(f"cat > inner <<'END'\n{go_line} 1\nEND")

    assert row["status"] != "keep"
    assert "reported more often on one side" in row["detail"]


@pytest.mark.slow
def test_held_winners_are_measured_again_and_land(world):
    repo = suite(world, merge="review")
    world.run(sets(parse="90ms"))
    repo.commit({"notes.txt": "more\n"})

    world.cli("accept", "app", "1")

    assert "parse=90ms" in repo.read("costs")
    world.cli("audit")


@pytest.mark.parametrize(
    ("metric", "complaint"),
    [
        ({"suite": "lines"}, "metric.direction: is missing"),
        ({"suite": "go", "direction": "higher"}, "must be `lower`"),
        ({"suite": "go", "name": "x", "direction": "lower"}, "remove either"),
        ({"suite": "gobench"}, "metric.suite"),
    ],
)
def test_keys_that_do_not_suit_a_suite_are_refused(world, metric, complaint):
    world.app(metric=metric)

    assert complaint in world.cli("run", "app", code=2).stderr
