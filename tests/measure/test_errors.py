"""Errors are counted from the captured output of real tools, and a repair is told from a regression."""

import re
import time
from pathlib import Path
from typing import NamedTuple

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autoresearchd.measure.diagnostics import STAGES, Run, counts, fewer_tests, in_order, is_progress, read, regression

FIXTURES = Path(__file__).parents[1] / "fixtures/errors"
# A line "@@@ NAME STATUS COMMAND", and the output that follows it.
CAPTURE = re.compile(r"(?ms)^@@@ (\S+) (\d+) (.*?)\n(.*?)(?=^@@@ |\Z)")
WRAPPER = "./check"  # A command that names no tool.


class Capture(NamedTuple):
    command: str
    ok: bool
    lines: list[str]


def load_captures():
    captures = {}
    for path in sorted(FIXTURES.glob("*.txt")):
        for name, status, command, output in CAPTURE.findall(path.read_text()):
            captures[f"{path.stem}/{name}"] = Capture(command, status == "0", output.splitlines())
    return captures


CAPTURED = load_captures()


def capture(name):
    """Returns the capture of that name. `?` stands for a failure that nothing explains."""
    if name == "?":
        return Capture(WRAPPER, False, ["Killed"])
    return CAPTURED[name]


def run(names, command=None):
    """Reads a capture. Names joined by `+` give the output of commands that ran one after the other."""
    parts = [capture(name) for name in names.split("+")]
    lines = []
    for part in parts:
        lines += part.lines
    command = command or " && ".join(part.command for part in parts)
    return read(command, lines, ok=parts[-1].ok, folder="/project")


def judge(base, candidate, command=None):
    before = [run(base, command)]
    after = [run(candidate, command)]
    if regression(before, after):
        return "regression"
    if is_progress(before, after):
        return "progress"
    return "neither"


def table(text):
    return [tuple(line.split()) for line in text.strip().splitlines()]


# Errors by stage: build, types, tests, lint.
COUNTS = {
    (0, 0, 2, 0): "pytest/default pytest/q pytest/qq pytest/v pytest/rN pytest/bare pytest/xdist pytest/colour "
    "pytest/rA pytest/unittest cargo/test cargo/q",
    (0, 0, 1, 0): "pytest/x pytest/xdist-x go/fixed cargo/abort",
    (0, 0, 3, 0): "pytest/setup go/test go/v go/test-folder go/panic go/v-panic go/exit cargo/next",
    (1, 0, 0, 0): "pytest/collect pytest/collect-bare pytest/conftest pytest/unittest-import python/mypy-missing "
    "go/syntax go/import go/vet-build cargo/syntax javascript/tsc-syntax javascript/tsc-config",
    (2, 0, 0, 0): "python/mypy-syntax python/ruff-syntax go/build go/test-build cargo/build cargo/test-build "
    "cargo/short",
    (10, 0, 0, 0): "go/many",
    (0, 3, 0, 0): "python/mypy python/mypy-pretty python/mypy-no-summary javascript/tsc javascript/tsc-pretty "
    "javascript/npm",
    (0, 0, 0, 1): "go/vet",
    (0, 0, 0, 2): "python/ruff python/ruff-concise python/format python/format-concise python/chain-lint "
    "cargo/clippy javascript/eslint-warnings",
    (0, 0, 0, 4): "javascript/eslint",
    (1, 0, 0, 1): "python/format-syntax",
    (1, 0, 0, 2): "javascript/eslint-syntax",
    (1, 0, 1, 0): "javascript/jest javascript/vitest",
    (0, 3, 2, 2): "python/all",
    (0, 0, 0, 0): "pytest/green python/mypy-green cargo/warnings cargo/ignored",
}


def expected_counts():
    cases = []
    for expected, names in COUNTS.items():
        cases += [(name, expected) for name in names.split()]
    return cases


@pytest.mark.parametrize("command", [None, WRAPPER])
@pytest.mark.parametrize(("name", "expected"), expected_counts())
def test_errors_are_counted_from_the_output_alone(name, expected, command):
    result = run(name, command)
    assert counts([result]) == dict(zip(STAGES, expected, strict=True))
    assert result.understood


@pytest.mark.parametrize("name", ["pytest/crash", "pytest/exit", "pytest/none", "pytest/usage", "?"])
def test_an_unexplained_failure_is_one_error(name):
    result = run(name)
    assert len(result.errors) == 1
    assert not result.understood


@pytest.mark.parametrize(
    ("command", "stage"), [("npm run build", "build"), ("pyright", "types"), ("make lint", "lint")]
)
def test_an_unexplained_failure_takes_its_stage_from_the_command(command, stage):
    assert run("?", command).errors[0].stage == stage


def test_uncaptured_output_of_tests_is_not_counted():
    assert [error.key for error in run("pytest/s").errors] == [error.key for error in run("pytest/q").errors]


def test_a_session_inside_captured_output_is_not_counted():
    lines = list(CAPTURED["pytest/default"].lines)
    headings = [index for index, line in enumerate(lines) if "Captured stdout" in line]
    at = headings[0] + 1
    lines[at:at] = CAPTURED["pytest/x-swapped"].lines + CAPTURED["pytest/green"].lines
    assert read(WRAPPER, lines, ok=False, folder="/project").errors == run("pytest/default").errors


@pytest.mark.parametrize(
    ("name", "file", "text"),
    [
        ("pytest/default", "test_calc.py", "test_calc.py::test_add: test_calc.py:6 assert -1 == 3"),
        ("pytest/collect", "test_calc.py", "calc.py:1 ModuleNotFoundError"),
        ("python/ruff", "a.py", "a.py:1: F401 `os` imported but unused"),
        ("go/v", "a_test.go", "TestAdd/1: a_test.go:5: wrong sum for 1"),
        ("cargo/build", "src/lib.rs", "src/lib.rs:1: cannot find value `c`"),
        ("cargo/test", "src/lib.rs", "src/lib.rs:5 assertion"),
        ("javascript/eslint", "a.js", "a.js:1: 'a' is assigned"),
    ],
)
def test_an_error_says_where_and_what(name, file, text):
    first = run(name).errors[0]
    assert first.file == file
    assert text in first.text


@pytest.mark.parametrize(
    ("one", "other"),
    table("""
        python/mypy python/mypy-pretty
        python/ruff python/ruff-concise
        javascript/tsc javascript/tsc-pretty
        go/test go/v
    """),
)
def test_keys_do_not_depend_on_the_format(one, other):
    assert [error.key for error in run(one).errors] == [error.key for error in run(other).errors]


@pytest.mark.parametrize("name", CAPTURED)
def test_a_run_in_another_folder_is_no_change(name):
    command, ok, lines = CAPTURED[name]
    moved = [line.replace("/project", "/else/where").replace("0.0", "7.3") for line in lines]
    base = [run(name)]
    candidate = [read(command, moved, ok=ok, folder="/else/where/")]
    assert [error.key for error in in_order(base)] == [error.key for error in in_order(candidate)]
    assert regression(base, candidate) is None
    assert not is_progress(base, candidate)
    assert msgspec.json.decode(msgspec.json.encode(base), type=list[Run]) == base


def test_errors_come_in_the_order_of_stages():
    stages = [error.stage for error in in_order([run("python/all"), run("go/syntax")])]
    assert stages == ["build"] + ["types"] * 3 + ["tests"] * 2 + ["lint"] * 2


REPAIRS = table("""
    pytest/q pytest/fixed
    pytest/qq pytest/qq-fixed
    pytest/v pytest/v-fixed
    pytest/bare pytest/bare-fixed
    pytest/fixed pytest/green
    pytest/x pytest/x-fixed
    pytest/collect pytest/q
    pytest/collect pytest/skipped
    pytest/collect-bare pytest/bare
    pytest/conftest pytest/collect
    pytest/crash pytest/q
    pytest/unittest-import pytest/unittest
    pytest/q pytest/green+pytest/q
    python/mypy python/mypy-fixed
    python/mypy-syntax python/mypy
    python/mypy python/mypy-green+?
    python/ruff python/ruff-fixed
    python/ruff-syntax python/ruff
    python/format-syntax python/format
    python/chain-types python/chain-lint
    python/chain-lint python/chain-tests
    go/build go/build-fixed
    go/syntax go/build
    go/import go/build
    go/many go/many-fixed
    go/test-build go/test
    go/test go/fixed
    go/v go/v-fixed
    go/panic go/test
    go/v-panic go/v
    go/exit go/test
    go/vet-build go/vet
    cargo/build cargo/build-fixed
    cargo/syntax cargo/build
    cargo/test-build cargo/test
    cargo/build-fixed cargo/clippy
    cargo/clippy cargo/clippy-fixed
    cargo/test cargo/fixed
    cargo/build-fixed cargo/binary
    cargo/fixed cargo/warnings+cargo/next
    cargo/fixed cargo/next
    cargo/abort cargo/next
    javascript/tsc javascript/tsc-fixed
    javascript/tsc-syntax javascript/tsc
    javascript/tsc-config javascript/tsc
    javascript/tsc javascript/eslint
    javascript/eslint javascript/eslint-fixed
    javascript/eslint-syntax javascript/eslint
""")


@pytest.mark.parametrize(("broken", "repaired"), REPAIRS)
def test_a_repair_is_progress_and_undoing_it_a_regression(broken, repaired):
    command = CAPTURED[broken].command if "chain" in broken else WRAPPER
    assert judge(broken, repaired, command) == "progress"
    assert judge(repaired, broken, command) == "regression"


@pytest.mark.parametrize(
    ("base", "candidate", "reason"),
    [
        ("pytest/green", "pytest/fixed", "passed and now fails"),
        ("pytest/q", "pytest/swapped", "new error: test_calc.py::test_one"),
        ("pytest/x-swapped", "pytest/x-earlier", "fewer tests"),
        ("pytest/q", "pytest/skipped", "skips more tests"),
        ("pytest/q", "pytest/fewer", "runs fewer tests"),
        ("pytest/q", "pytest/exit", "fails"),
        ("python/mypy", "python/mypy-swapped", "Too few arguments"),
        ("python/mypy", "?", "Killed"),
        ("python/mypy-green+?", "?", "no longer runs mypy"),
        ("javascript/tsc", "?", "Killed"),
        ("go/v", "go/v-skipped", "skips more tests"),
        ("go/test", "go/fewer", "runs fewer tests"),
        ("go/vet", "go/build-fixed", "cannot use 1"),
        ("cargo/fixed", "cargo/ignored", "skips more tests"),
        ("cargo/fixed", "cargo/ignored-next", "skips more tests"),
        ("cargo/build", "cargo/script", "fails"),
        ("pytest/collect", "pytest/none", "fails"),
        ("python/mypy", "python/mypy-no-summary", "no longer runs mypy"),
        ("cargo/test", "cargo/abort", "crashed"),
    ],
)
def test_a_regression_is_explained(base, candidate, reason):
    before = [run(base, WRAPPER)]
    after = [run(candidate, WRAPPER)]
    assert reason in regression(before, after)
    assert not is_progress(before, after)


@pytest.mark.parametrize(
    ("base", "candidate"),
    table("""
        go/many go/build-fixed
        pytest/crash pytest/collect
        pytest/crash pytest/usage
    """),
)
def test_doubt_is_no_progress(base, candidate):
    assert judge(base, candidate, WRAPPER) == "neither"


@pytest.mark.parametrize("base", ["pytest/collect", "pytest/conftest", "pytest/unittest-import", "go/test-build"])
@pytest.mark.parametrize("output", [[], ["=== test session starts ==="]])
def test_a_runner_that_exits_with_0_before_its_summary_is_no_repair(base, output):
    assert regression([run(base, WRAPPER)], [read(WRAPPER, output, ok=True, folder="/project")])


def test_silent_tools_run_in_the_order_of_the_command_or_its_echo():
    command = "npx eslint . && npx tsc"
    assert judge("javascript/eslint", "javascript/tsc", command) == "progress"
    assert judge("javascript/tsc", "javascript/eslint", command) == "regression"

    def through_npm(name):
        return [read("npm test", [f"> {command}", *CAPTURED[name].lines], ok=False, folder="/project")]

    lint = through_npm("javascript/eslint")
    types = through_npm("javascript/tsc")
    assert is_progress(lint, types)
    assert regression(types, lint)


def test_a_silent_tool_may_have_passed_before_an_unexplained_failure():
    assert judge("?", "javascript/tsc", "tsc && node test.js") == "regression"
    assert judge("?", "javascript/tsc", "node generate.js && tsc") == "progress"


def test_passes_before_an_early_stop_prove_nothing_under_xdist():
    later = ["bringing up nodes...", *CAPTURED["pytest/x-fixed"].lines]
    assert not is_progress([run("pytest/xdist-x", WRAPPER)], [read(WRAPPER, later, ok=False, folder="/project")])


def test_commands_are_judged_together():
    def runs(*names):
        return [run(name, WRAPPER) for name in names]

    assert is_progress(runs("pytest/q", "python/mypy"), runs("pytest/q", "python/mypy-fixed"))
    assert not is_progress(runs("pytest/q", "go/many"), runs("pytest/fixed", "go/build"))
    assert regression(runs("pytest/collect", "python/mypy-green"), runs("pytest/q", "python/mypy"))
    assert is_progress(runs("pytest/collect", "python/mypy"), runs("pytest/q", "python/mypy-swapped"))


def captured_lines():
    lines = set()
    for each in CAPTURED.values():
        lines.update(each.lines)
    return sorted(lines)


LINES = st.sampled_from(captured_lines()) | st.text()


@given(st.lists(LINES, max_size=40), st.lists(LINES, max_size=40), st.booleans())
def test_any_output_is_read(one, other, ok):
    base = read(WRAPPER, one, ok=ok, folder="/project")
    candidate = read(WRAPPER, other, ok=ok, folder="/project")
    assert bool(base.errors) != ok
    assert all(len(error.text) <= 200 and "\n" not in error.text for error in base.errors)
    assert not (is_progress([base], [candidate]) and is_progress([candidate], [base]))


def test_a_name_that_both_passes_and_is_skipped_is_no_regression():
    lines = [
        "=== RUN   TestF",
        "--- SKIP: TestF (0.00s)",
        "=== RUN   TestF",
        "--- PASS: TestF (0.00s)",
        "ok  \tm\t0.1s",
    ]
    run = read("go test -v -cpu 1,2", lines, ok=True, folder="/app")
    assert regression([run], [run]) is None


def test_a_go_test_whose_output_does_not_end_its_line_is_counted():
    def passing(printed):
        return read("go test -v", ["=== RUN   TestF", *printed, "ok  \tm\t0.1s"], ok=True, folder="/app")

    base = passing([".", "--- PASS: TestF (0.00s)"])
    assert fewer_tests(base, passing([".--- PASS: TestF (0.00s)"])) is None
    assert fewer_tests(base, passing([]))


def test_time_grows_in_line_with_the_output():
    def seconds(size):
        lines = [f"m{number}.py:1: error: Bad  [misc]" for number in range(size)]
        lines += [f"FAIL\tp{number} [build failed]" for number in range(size)]
        start = time.process_time()
        base = [read(WRAPPER, lines, ok=False, folder="/project")]
        candidate = [read(WRAPPER, lines[::2], ok=False, folder="/project")]
        assert is_progress(base, candidate)
        return time.process_time() - start

    assert seconds(16000) < 100 * seconds(800)  # A line gives 20 times as much, and a square 400.
