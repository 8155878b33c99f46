"""`mode: fix`, with the real pytest, mypy, ruff and go."""

import pytest
from harness import needs
from harness.world import says, verdicts

CALC = """import os


def add(a: int, b: int) -> int:
    return a - b


def half(a: int) -> int:
    return a / 2
"""
TESTS = """from calc import add, half


def test_add():
    assert add(1, 2) == 3


def test_half():
    assert half(4) == 2
"""
COMMANDS = ["ruff check --no-cache --select F .", "python -m pytest -q -p no:libtmux", "mypy ."]


def broken(world, files, benchmarks, **keys):
    repo = world.repo(files=files)
    usual = {"mode": "fix", "metric": None, "rework": 0, "stuck": {"action": "continue"}}
    world.configure(world.project(repo, benchmarks=benchmarks, **usual | keys))
    return repo


def edit(old, new, file="calc.py"):
    return f"sed -i 's|{old}|{new}|' {file}\n{says(description=new or 'remove')}"


@pytest.mark.slow
def test_from_three_errors_to_none(world):
    repo = broken(world, {"calc.py": CALC, "test_calc.py": TESTS}, COMMANDS)
    world.plan(
        edit("a / 2", "a / 2  # type: ignore"),
        edit("a / 2", "a // 3"),
        edit("a / 2", "a // 2"),
        edit("a - b", "b - a"),
        edit("a - b", "a + b"),
        edit("import os", ""),
    )
    output = world.cli("run", "app").stdout
    rows = world.rows()
    assert [row["reason"] for row in rows] == [
        "suppression",
        "checks_failed",
        "improved",
        "not_better",
        "improved",
        "improved",
    ]
    assert [(row["metric"]["before"], row["metric"]["after"]) for row in rows if row["status"] == "keep"] == [
        (3, 2),
        (2, 1),
        (1, 0),
    ]
    listed = world.saved(1, "prompt.md").partition("## The errors")[2]
    assert [line.split(":")[0] for line in listed.splitlines() if line.startswith("- ")][:3] == [
        "- types",
        "- tests",
        "- lint",
    ]
    assert "errors: baseline 3, best 0" in output and "no errors are left" in output
    assert len(repo.subjects()) == 4
    world.cli("audit")

    repo.commit({"calc.py": CALC})
    assert "the checks fail at" in world.cli("run", "app").stdout


@needs.program("go")
@pytest.mark.slow
def test_a_repaired_build_that_uncovers_failing_tests_is_progress(world):
    tests = "".join(f'func Test{name}(t *testing.T) {{ if Add(1, 2) != 3 {{ t.Fatal("wrong") }} }}\n' for name in "ABC")
    files = {
        "go.mod": "module calc\n\ngo 1.19\n",
        "calc.go": "package calc\n\nfunc Add(a, b int) int { return a - c }\n",
        "calc_test.go": f'package calc\n\nimport "testing"\n\n{tests}',
    }
    broken(world, files, ["go test ./..."])
    world.plan(edit("a - c", "a - b", "calc.go"), edit("a - b", "a +", "calc.go"), edit("a - b", "a + b", "calc.go"))
    world.cli("run", "app")
    rows = world.rows()
    assert [row["status"] for row in rows] == ["keep", "discard", "keep"]
    assert (rows[0]["metric"]["before"], rows[0]["metric"]["after"]) == (1, 3)
    world.cli("audit")


@pytest.mark.slow
def test_ending_the_test_runner_is_no_fix(world):
    broken(world, {"calc.py": "def add(a, b)\n", "test_calc.py": TESTS}, [COMMANDS[1]])
    [row] = world.run("echo 'import os; os._exit(0)' > calc.py")
    assert (row["reason"], "no longer runs pytest to its end" in row["detail"]) == ("checks_failed", True)


@needs.program("go")
@pytest.mark.slow
def test_ending_gos_test_binary_before_it_starts_is_no_fix(world):
    """`go test` takes that for a pass, and without -v its output looks like one."""
    files = {
        "go.mod": "module calc\n\ngo 1.19\n",
        "calc.go": "package calc\n\nvar Two = 3\n",
        "calc_test.go": 'package calc\n\nimport "testing"\n\nfunc TestTwo(t *testing.T) { if Two != 2 { t.Fail() } }\n',
    }
    broken(world, files, ["go test ./..."])
    rows = world.run("""printf 'package calc\\nimport "os"\\nfunc init() { os.Exit(0) }\\n' > quit.go""")
    assert verdicts(rows) == [("discard", "suppression")]


def test_a_lucky_pass_is_no_fix(world):
    lucky = 'if [ -e "$SHARED/luck" ] && [ -e new ]; then rm "$SHARED/luck"; else exit 1; fi'
    repo = broken(world, {"check.sh": lucky, "notes.txt": ""}, ["sh check.sh"])
    assert verdicts(world.run('touch new "$SHARED/luck"')) == [("error", "flaky")]
    assert repo.subjects() == ["first"]


@pytest.mark.slow
def test_errors_that_do_not_come_from_the_worktree_block_before_any_agent_runs(world):
    broken(world, {"calc.py": CALC}, [f"mypy {world.home}/app/calc.py"])
    assert "does not come from the worktree" in world.cli("run", "app", code=1).stderr
    assert world.rows("start") == []


def test_errors_that_only_frozen_files_have_block_with_the_way_out(world):
    broken(world, {"calc.py": CALC, "other.py": ""}, ["ruff check --no-cache --select F calc.py"])
    assert "may not change: calc.py. List them under `unfrozen`" in world.cli("run", "app", code=1).stderr


def test_errors_that_change_without_a_commit_get_a_new_baseline(world):
    (world.shared / "extra").touch()
    errors = "".join(f"a.py:{line}:1: F401 unused\n" for line in (1, 2, 3))
    lint = 'cat errors.txt "$SHARED/extra"; ! grep -q . errors.txt\n'
    world.app({"lint.sh": lint, "errors.txt": errors}, mode="fix", metric=None, benchmarks=["sh lint.sh"])
    upgrade_linter = 'echo "b.py:9:1: E501 too long" > "$SHARED/extra"'
    rows = world.run(f"{upgrade_linter}; sed -i 1d errors.txt", "sed -i 1d errors.txt")
    assert verdicts(rows) == [("error", "flaky"), ("keep", "improved")]
