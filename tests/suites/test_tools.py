"""Each benchmark tool, for real: it is recognised, asked for a short run, narrowed, and read."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import samples
from harness import needs
from harness.environment import use_real_cargo
from harness.parts import GO_ON
from harness.world import verdicts

from autoresearchd.config import load
from autoresearchd.config.choices import Suite
from autoresearchd.measure.meters import table as meters
from autoresearchd.measure.runner import Runner
from autoresearchd.workspace.workspace import Workspace

NODE_MODULES = Path(__file__).parents[1] / "programs" / "node" / "node_modules"

needs_vitest = needs.file(NODE_MODULES / "vitest", "run `make test-slow`")
needs_criterion = needs.file(Path("/usr/share/cargo/registry/criterion-0.3.6"), "install librust-criterion-dev")
needs_google = needs.file(Path("/usr/include/benchmark/benchmark.h"), "install libbenchmark-dev")

SAMPLES = {
    Suite.GO: (samples.GO, [needs.program("go")]),
    Suite.CRITERION: (samples.CRITERION, [needs.program("cargo"), needs_criterion]),
    Suite.LIBTEST: (samples.LIBTEST, [needs.program("cargo")]),
    Suite.PYTEST_BENCHMARK: (samples.PYTEST_BENCHMARK, []),
    Suite.PYPERF: (samples.PYPERF, []),
    Suite.VITEST: (samples.VITEST, [needs_vitest]),
    Suite.HYPERFINE: (samples.HYPERFINE, [needs.program("hyperfine")]),
    Suite.GOOGLE_BENCHMARK: (samples.GOOGLE_BENCHMARK, [needs.program("c++"), needs_google]),
}
CANNOT_SELECT = (Suite.PYPERF, Suite.HYPERFINE)


def each_of(*suites):
    cases = [pytest.param(suite, SAMPLES[suite][0], id=suite, marks=SAMPLES[suite][1]) for suite in suites]
    return pytest.mark.parametrize(("suite", "sample"), cases)


def set_up(world, sample):
    repo = world.repo(files=sample.files)
    if "Cargo.toml" in sample.files:
        use_real_cargo(world)
    if "package.json" in sample.files:
        (world.home / "node_modules").symlink_to(NODE_MODULES)
    return repo


def configure(world, sample, **metric):
    keys = {"benchmarks": None, "setup": sample.setup, "unfrozen": [sample.code]}
    world.configure(world.project(set_up(world, sample), metric={"command": sample.command, **metric}, **keys, **GO_ON))


def named(word, by_name):
    [name] = [name for name in by_name if word in name.lower()]
    return name


@pytest.mark.slow
@each_of(*SAMPLES)
def test_a_tool_is_recognised_read_and_told_what_to_skip(world, monkeypatch, suite, sample):
    configure(world, sample)
    monkeypatch.setattr(os, "environ", world.env)
    config = load.parse(world.config_file.read_text(), world.config_file)
    workspace = Workspace(config, world.config_file, config.projects[0])
    runner = Runner(workspace)

    with workspace.worktree("run-0000-a", workspace.tip()) as worktree:
        meter, whole = meters.create_by_trying(runner, workspace.project, lambda each: each.read(worktree, 1))
        parse = named("parse", whole.benchmarks)
        narrowed = meter.narrowed_to([parse]).read(worktree, 1)
        printed = runner.last_pass(worktree, sample.command).lines

    assert meter.suite == suite
    assert set(whole.benchmarks) == {parse, named("render", whole.benchmarks)}
    assert str(worktree.root) not in parse
    assert 1e3 < whole.benchmarks[parse] < 1e10, "20,000 steps take more than a microsecond, and it is in ns"
    if suite in CANNOT_SELECT:
        assert narrowed.benchmarks.keys() == whole.benchmarks.keys()
    else:
        assert list(narrowed.benchmarks) == [parse]
        assert not [line for line in printed if "render" in line.lower() and "skipped" not in line]


@pytest.mark.slow
@each_of(Suite.GO, Suite.PYTEST_BENCHMARK)
def test_a_gain_in_one_benchmark_is_merged_with_only_the_command_written(world, suite, sample):
    configure(world, sample, max_regression="90%")  # So that a busy machine's noise is soon ruled out.

    [row] = world.run(samples.FASTER_PARSE.format(code=sample.code))

    assert verdicts([row]) == [("keep", "improved")]
    benchmarks = {each["name"]: each for each in row["metric"]["benchmarks"]}
    parse = benchmarks[named("parse", benchmarks)]
    assert parse["gain"] > 0.7
    assert world.rows("baseline")[0]["suite"] == suite
    if suite == Suite.GO:
        assert parse["name"] == "example.org/work.BenchmarkParse/size-2"
        assert parse["memory_after"] == 8
    world.cli("audit")


@needs.program("hyperfine")
def test_where_no_flag_can_be_added_the_user_is_told_which_to_add(world):
    recipe = "bench:\n\thyperfine -N --runs 2 {} 'sh check.sh'\n"
    repo = world.app({"Makefile": recipe.format("")}, metric={"command": "make bench"}, verify_isolation=False)

    blocked = world.cli("doctor", "app", code=1)
    repo.commit({"Makefile": recipe.format("$(AUTORESEARCH_FLAGS)")})
    mended = world.cli("doctor", "app", code=None)

    assert "$(AUTORESEARCH_FLAGS)" in blocked.stdout
    assert "a suite (hyperfine) of 1 benchmark" in " ".join(mended.stdout.split())


@pytest.mark.slow
def test_jmhs_throughput_is_read_as_time(world):
    """A stand-in writes the layout that JMH documents, with the score that is in value.txt."""
    report = [
        {"benchmark": "a.Parse", "params": {"n": "1"}, "primaryMetric": {"score": "SCORE", "scoreUnit": "ops/ms"}},
        {"benchmark": "a.Render", "primaryMetric": {"score": 9, "scoreUnit": "us/op", "rawData": [[2, 2, 23]]}},
    ]
    text = json.dumps(report).replace('"SCORE"', "'$(cat value.txt)'")
    world.stand_in("java", f"echo '# JMH version: 1.37'\nfor last; do :; done\n[ $# = 2 ] || echo '{text}' > $last")
    world.app(metric={"command": "java -jar benchmarks.jar"})

    [row] = world.run("echo 200 > value.txt")

    figures = [(each["name"], round(each["before"]), round(each["after"])) for each in row["metric"]["benchmarks"]]
    assert row["status"] == "keep"
    assert figures == [("a.Parse/n=1", 10_000, 5000), ("a.Render", 2000, 2000)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sample", "suite", "command", "frozen"),
    [
        (samples.GO, "go", "go test -run '^$' -bench . .", None),
        (samples.CRITERION, "criterion", "cargo bench", "/benches/"),
        (samples.LIBTEST, "libtest", "RUSTC_BOOTSTRAP=1 cargo bench --bench '*'", "/benches/"),
        (samples.PYTEST_BENCHMARK, "pytest-benchmark", "--benchmark-only --benchmark-enable test_speed.py", None),
        (samples.IN_A_FOLDER, "pytest-benchmark", "--benchmark-enable perf\n", "/perf/"),
        (samples.PYPERF, "pyperf", "python3 bench.py", "/bench.py"),
        (samples.VITEST, "vitest", "npm run speed", None),
        (samples.GOOGLE_BENCHMARK, "google-benchmark", "-name speed", "/speed.cc"),
    ],
)
def test_init_proposes_the_suite_that_a_project_has(world, sample, suite, command, frozen):
    world.repo(files=sample.files)

    proposed = world.cli("init", "app", "-y", "--setup", "false", code=1).stdout  # So that nothing is built.

    assert f"suite: {suite}" in proposed
    assert command in proposed
    assert (frozen in proposed) if frozen else ("frozen" not in proposed)


@pytest.mark.slow
@needs.program("go")
def test_init_freezes_a_suites_inputs_and_leaves_its_build_to_the_first_experiment(world):
    reads_input = samples.GO.files["work_test.go"] + '\nconst input = "data/large.json"\n'
    world.repo(files=samples.GO.files | {"work_test.go": reads_input, "data/large.json": "[]", "other.json": "[]"})

    found = world.cli("init", "app", "-y").stdout

    assert "the metric is a suite (go) of 2 benchmarks" in found
    assert "weak target" not in found
    [project] = load.parse(world.config_file.read_text(), world.config_file).projects
    assert project.benchmarks == ["go test ./..."]
    assert project.frozen == ["/data/large.json"]
    assert list(world.home.glob(".cache/**/go-build/*/*-d")), "what Go compiled is still there"


def test_init_leaves_out_a_suite_whose_tool_is_not_installed(world):
    repo = world.repo(files=samples.PYTEST_BENCHMARK.files)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", repo.path / ".venv"], check=True)

    proposed = world.cli("init", "app", "-y", "--setup", "false", code=1).stdout

    assert "install that first" in proposed
    assert "--benchmark-" not in proposed


@pytest.mark.slow
def test_init_calls_the_wall_time_of_tests_a_weak_target(world):
    world.repo()

    assert "weak target" in world.cli("init", "app", "-y", "--benchmark", "sh check.sh").stdout
