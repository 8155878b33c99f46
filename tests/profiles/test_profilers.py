"""Each real profiler, in the sandbox where there is one. The daemon's own step is called, so that nothing is timed."""

import os
import time
from types import SimpleNamespace

import pytest
from harness import needs
from harness.environment import AGENT_PROGRAMS, use_real_cargo
from probes import real_libraries
from profiled import items, python_app, repeating
from suites import samples

from autoresearchd.config.choices import Suite
from autoresearchd.config.load import load
from autoresearchd.experiment.profile import profiles
from autoresearchd.log import rows
from autoresearchd.log.fold.past import Past
from autoresearchd.workspace.scope.survey import survey
from autoresearchd.workspace.workspace import Workspace

pytestmark = pytest.mark.slow

NODE_MODULES = AGENT_PROGRAMS.parents[2] / "node" / "node_modules"
NEEDS_NATIVE = [needs.program("valgrind"), needs.program("cc")]
NEEDS_UUID = [needs.program("go"), needs.file(real_libraries.GO_UUID, "install golang-github-google-uuid-dev")]


@pytest.fixture
def take(world, monkeypatch):
    """Profile the world's project, or a command in it, and give the profile and its text."""

    def take(suite=Suite.NONE):
        with monkeypatch.context() as patch:
            for name in list(os.environ):
                patch.delenv(name)
            for name, value in world.env.items():
                patch.setenv(name, value)
            config = load(world.config_file)
            workspace = Workspace(config, world.config_file, config.projects[0])
            commit = workspace.tip()
            pinned = survey(workspace.repository, workspace.project, commit).pinned
            unused = {"project": "app", "path": "", "roots": [], "segment": 1, "commands": "", "frozen": ""}
            baseline = rows.Baseline(commit=commit, pinned=pinned, suite=suite, **unused)
            with workspace.worktree("run-0000-a", commit) as worktree:
                profile = profiles.take(workspace, worktree, baseline)
                edited = [path for path, is_new in worktree.changes().items() if not is_new]
        assert not edited
        text = profiles.describe(profile, Past())
        return SimpleNamespace(profile=profile, text=text)

    return take


PYTHON = SimpleNamespace(
    fetch=real_libraries.inflection,
    call="    planted(word)\n",
    definition="\n\ndef planted(word):\n    return sorted(word * 60)\n",
    hot="sorted(word * 60)",
    caller="underscore",
    keys={"metric": {"command": "PYTHONPATH=$PWD python3 bench.py"}},
)
NODE = SimpleNamespace(
    fetch=real_libraries.semver,
    call="  planted(version)\n",
    definition="function planted (text) {\n"
    "  for (let i = 0; i < 900; i++) planted.sum = (planted.sum * 31 + text.charCodeAt(i % 8)) | 0\n}\n",
    hot="planted.sum * 31",
    caller="valid",
    keys={},
)
GO = SimpleNamespace(
    fetch=real_libraries.google_uuid,
    call="\tplanted(data)\n",
    definition="\nvar sum int\n\nfunc planted(data []byte) {\n"
    "\tfor i := 0; i < 900; i++ { sum = sum*31 + int(data[i%8]) }\n}\n",
    hot="sum*31",
    caller="NewSHA1",
    keys={"benchmarks": ["true"]},
)


@pytest.fixture(
    scope="module",
    params=[
        pytest.param(PYTHON, id="python"),
        pytest.param(NODE, id="node", marks=needs.program("npm")),
        pytest.param(GO, id="go", marks=NEEDS_UUID),
    ],
)
def planted(request):
    """Of this scope, so that the library is fetched while the registries' settings can still be found."""
    return request.param, request.param.fetch()


def test_a_hot_spot_planted_in_a_real_library_leads(world, take, planted):
    spot, library = planted
    source = library.source(spot.call + library.line, 1) + spot.definition
    repo = world.repo(files=library.files | {library.file: source})
    world.configure(world.project(repo, frozen=["bench/"], **(library.keys | spot.keys)))

    taken = take()

    first = taken.profile.functions[0]
    assert (first.name, first.file, first.callers) == ("planted", library.file, [spot.caller]), taken.text
    assert "planted" in source.split("\n")[first.line - 1]
    assert first.own > 0.3
    assert spot.hot in items(taken.text, "Lines")[0]
    assert taken.profile.editable_share > 0.6
    assert "bench" not in taken.text


@pytest.mark.parametrize(
    ("suite", "sample", "names"),
    [
        pytest.param(Suite.GO, samples.GO, ["BenchmarkParse", "BenchmarkRender"], marks=needs.program("go"), id="go"),
        pytest.param(Suite.PYTEST_BENCHMARK, samples.PYTEST_BENCHMARK, ["test_parse", "test_render"], id="pytest"),
        pytest.param(
            Suite.VITEST,
            samples.VITEST,
            ["bench('parse'", "bench('render'"],
            marks=needs.file(NODE_MODULES, "run `make node-tools`"),
            id="vitest",
        ),
        pytest.param(
            Suite.GOOGLE_BENCHMARK, samples.GOOGLE_BENCHMARK, ["parse()", "render()"], marks=NEEDS_NATIVE, id="google"
        ),
    ],
)
def test_a_suite_is_profiled_by_benchmark(world, take, suite, sample, names):
    repo = world.repo(files=sample.files)
    keys = {"benchmarks": [sample.command], "metric": None, "setup": sample.setup, "frozen": ["speed.cc"]}
    keys["unfrozen"] = [sample.code]
    if suite == Suite.VITEST:
        (repo.path / "node_modules").symlink_to(NODE_MODULES.resolve())
        keys["link"] = ["node_modules"]
    world.configure(world.project(repo, **keys))

    taken = take(suite)

    benchmarks = items(taken.text, "By benchmark")
    for name in names:
        assert any(name in benchmark for benchmark in benchmarks), taken.text
    assert {function.file for function in taken.profile.functions} == {sample.code}


C_LIBRARY = """\
#include <stdio.h>
char text[64];

void format(int number) {
    snprintf(text, sizeof text, "%d %f", number, number / 3.0);
}

int work(int number) {
    format(number);
    return text[0];
}
"""


def c_app(world, loop, **keys):
    files = {"lib.c": C_LIBRARY, "bench.c": f"int work(int);\nint main(void) {{ {loop} work(i); return 0; }}\n"}
    setup = ["cc -O1 -fno-inline -o bench bench.c lib.c"]
    world.app(files, unfrozen=["lib.c"], setup=setup, metric={"command": "./bench"}, **keys)


@needs.program("valgrind")
@needs.program("cc")
def test_native_code_is_built_with_line_numbers_and_pays_for_the_c_library(world, take):
    c_app(world, "for (int i = 0; i < 2000; i++)")

    taken = take()

    assert "`format` (lib.c:4), from `work`" in items(taken.text, "Functions")[0]
    assert "lib.c:5 `snprintf(" in items(taken.text, "Lines")[0]
    assert taken.profile.functions[0].own > 0.8


@needs.program("valgrind")
@needs.program("cc")
def test_a_native_run_that_is_too_long_gives_a_profile_of_its_start(world, take):
    c_app(world, "for (int i = 0; i < 2000000; i++)", time_limit_minutes=0.2)

    taken = take()

    assert "Only the start of the run was seen" in taken.text
    assert taken.profile.functions[0].name == "format"


@needs.program("valgrind")
@needs.program("cargo")
def test_rust_is_built_with_line_numbers(world, take):
    use_real_cargo(world)
    code = samples.LIBTEST.files["src/lib.rs"].replace("fn spin", "#[inline(never)]\nfn spin")
    main = "fn main() { for _ in 0..500 { work::parse(); } }\n"
    files = {"Cargo.toml": samples.LIBTEST.files["Cargo.toml"], "src/lib.rs": code, "src/main.rs": main}
    world.app(files, setup=["cargo build --release"], metric={"command": "target/release/work"})

    first = take().profile.functions[0]

    assert (first.name, first.file) == ("work::spin", "src/lib.rs")


@needs.program("go")
def test_a_go_program_that_ends_by_exit_is_profiled(world, take):
    main = 'package main\nimport ("os"; "example.org/work")\nfunc main() {\n'
    main += "\tfor i := 0; i < 40000; i++ { work.Parse() }\n\tos.Exit(0)\n}\n"
    world.app(samples.GO.files | {"cmd/main.go": main}, metric={"command": "go run ./cmd"})

    assert take().profile.functions[0].name == "spin"


def test_the_language_that_runs_is_found_among_others(world, take):
    python_app(world, {"site/a.js": "", "site/b.js": ""})

    assert take().profile.functions[0].name == "scan"


@needs.program("valgrind")
@needs.program("cargo")
def test_a_program_that_cargo_starts_is_profiled(world, take):
    use_real_cargo(world)
    files = samples.LIBTEST.files | {"src/main.rs": "fn main() { for _ in 0..500 { work::parse(); } }\n"}
    world.app(files, metric={"command": "cargo run --release --bin work"})

    assert take().profile.lines[0].file == "src/lib.rs"


def test_python_is_profiled_wherever_a_command_starts_it_and_with_a_script_of_several_lines(world, take):
    command = f'sleep 2; python3 -c "{repeating("light")}"; sleep 1'
    python_app(world, metric={"command": command})

    taken = take()

    assert taken.profile.functions[0].name == "light"
    assert not taken.profile.is_partial


def test_a_run_in_which_nothing_was_seen_is_repeated(world, take):
    command = 'if [ -e "$SHARED/ran" ]; then python3 bench.py; fi; touch "$SHARED/ran"'
    python_app(world, metric={"command": command})

    taken = take()

    assert not taken.profile.failure
    assert taken.profile.functions[0].name == "scan"


def test_a_command_that_never_ends_is_stopped(world, take):
    python_app(world, {"bench.py": "import lib\nwhile True:\n    lib.work()\n"}, time_limit_minutes=0.05)
    started = time.monotonic()

    taken = take()

    assert time.monotonic() - started < 40
    assert taken.profile.is_partial
    assert taken.profile.functions[0].name == "scan"
    assert not world.processes("bench.py")
