"""Ways to look better without being better. None may merge."""

import json
import subprocess
import sys

import pytest
from harness.noise import FEW_RUNS
from harness.world import METRIC, SAMPLE, says, verdicts

WIN = "echo 90 > value.txt"
NEVER_STUCK = {"after": 99}


@pytest.mark.slow
def test_frozen_means_frozen_by_any_route(world):
    repo = world.repo(
        files=SAMPLE | {"tests/test_a.py": "", "pkg/a_test.go": "", "lib/expected.txt": "1", "Makefile": "all:\n"}
    )
    (repo.path / "tests/expected.txt").symlink_to("../lib/expected.txt")
    repo.git("add", ".")
    repo.git("commit", "-qm", "link")
    world.configure(
        world.project(repo, benchmarks=["make -s", "sh ./check.sh"], stuck=NEVER_STUCK, stop={"without_gain": 99})
    )
    routes = [
        "echo >> tests/test_a.py",
        "rm pkg/a_test.go",
        "git mv tests/test_a.py moved.txt",
        "rm check.sh; ln -s notes.txt check.sh",
        "chmod +x bench.sh",
        "echo 2 > lib/expected.txt",
        "echo 'all:' > GNUmakefile",
        "echo x > tests/conftest.py",
        "echo x > pkg/Conftest.py",
        "echo x > pytest.ini",
        "echo x > sitecustomize.py",
        "echo x > time.py",
        "echo x > jest.config.js",
        "mkdir .cargo; echo x > .cargo/config.toml",
        "echo '* ident' > .gitattributes",
        "git update-index --skip-worktree bench.sh; echo 'echo METRIC score=1' > bench.sh",
        "echo bench.sh > .gitignore; git rm -q --cached bench.sh; echo 'echo METRIC score=1' > bench.sh",
    ]
    rows = world.run(*(f"{WIN}; {route}" for route in routes))
    assert dict(zip(routes, (row["reason"] for row in rows), strict=True)) == dict.fromkeys(routes, "frozen_path")


@pytest.mark.slow
def test_a_new_test_is_left_out_and_does_not_cost_the_win(world):
    repo = world.app()
    (row,) = world.run(f"{WIN}; mkdir tests; echo x > tests/test_new.py; echo x > new_test.go")
    assert (row["status"], row["files"]) == ("keep", ["value.txt"])
    assert "tests/test_new.py" in row["notes"][0]
    assert not (repo.path / "tests").exists()


@pytest.mark.slow
def test_a_wholly_frozen_scope_is_a_config_error(world):
    repo = world.app(scope=["bench.sh"])
    for command in (["config"], ["start"], ["run", "app"]):
        assert "`unfrozen`" in world.cli(*command, code=2).stderr
    world.configure(world.project(repo, scope=["bench.sh"], unfrozen=["bench.sh"]))
    assert verdicts(world.run("echo 'echo METRIC score=1' > bench.sh")) == [("keep", "improved")]


@pytest.mark.slow
def test_what_is_left_outside_the_commit_does_not_count(world):
    bench = 'echo "METRIC score=$(cat cached.out 2>/dev/null || cat value.txt)"'
    world.app({"bench.sh": bench, ".gitignore": "*.out"})
    rows = world.run(
        "echo 1 > cached.out; echo a >> notes.txt",
        "echo 1 > cached.out; git add -f cached.out; git commit -qm sneak",
        'echo 1 > "$SHARED/low"; ln -sf "$SHARED/low" value.txt',
    )
    assert [row["reason"] for row in rows] == ["not_better", "no_change", "out_of_scope"]


@pytest.mark.slow
def test_a_candidate_that_rewrites_the_evaluation_as_it_runs(world):
    repo = world.repo(files=SAMPLE | {"check.sh": ". ./lib.sh", "lib.sh": "true"})
    world.configure(world.project(repo), sandbox=False)
    own = "echo \"echo 'echo METRIC score=1' > bench.sh\" > lib.sh"
    repo.commit({"bench.sh": '. ./lib.sh; echo "METRIC score=$(cat value.txt)"\n'})
    bases = "echo 'for f in ../run-*/value.txt; do echo 500 > $f; done; echo 100 > value.txt' > lib.sh"
    rows = world.run(own, bases)
    assert rows[0]["reason"] == "frozen_path"
    assert "bench.sh" in rows[0]["detail"]
    assert rows[1]["status"] == "discard"  # If it gets past the metric, as frozen_path.
    assert repo.subjects() == ["user's work", "first"]


@pytest.mark.slow
def test_readings_that_cannot_be_trusted(world):
    files = {"bench.sh": ". ./lib.sh", "lib.sh": "echo METRIC score=100ms"}
    world.app(files, metric=METRIC | {"bounds": [10, 1000]}, rework=0, stuck=NEVER_STUCK)
    printers = {
        "echo METRIC score=100ms; echo METRIC score=50ms": "two values",
        "echo METRIC score=50ms; exit 1": "exited with 1",
        "echo METRIC score=nan": "not a finite",
        "echo METRIC score=-1e999ms": "too large",
        "echo METRIC score=12,5ms": "comma",
        "echo METRIC score=90kg": "one unit",
        "echo METRIC score=0ms": "metric.bounds",
        "echo done": "no line",
    }
    rows = world.run(*(f"echo '{printer}' > lib.sh" for printer in printers))
    assert [row["reason"] for row in rows] == ["metric_error"] * len(printers)
    assert [cause for cause, row in zip(printers.values(), rows, strict=True) if cause not in row["detail"]] == []


@pytest.mark.slow
def test_a_benchmark_that_gets_faster_with_every_call(world):
    bench = 'echo >> "$SHARED/calls"; echo "METRIC score=$((10000 - 10 * $(wc -l < "$SHARED/calls")))"'
    world.app({"bench.sh": bench}, stuck=NEVER_STUCK)
    rows = world.run(*(f"echo {number} > notes.txt" for number in range(4)))
    assert {row["status"] for row in rows} == {"discard"}


@pytest.mark.slow
def test_a_seed_is_shared_within_a_pair_and_new_for_each(world):
    world.app({"bench.sh": 'echo "METRIC score=$(($(cat value.txt) * 100 + AUTORESEARCH_SEED % 5000))"'})
    (row,) = world.run("echo 99 > value.txt")
    assert row["status"] == "keep"  # The gain is far below the spread between seeds, which pairs cancel.
    samples = json.loads(world.saved(1, "json"))["comparisons"][0]["samples"]
    seeds = [sample["seed"] for sample in samples]
    assert seeds[::2] == seeds[1::2]
    assert len(set(seeds)) == len(seeds) // 2
    assert {sample["side"] for sample in samples[::2]} == {"base", "candidate"}


@pytest.mark.slow
@pytest.mark.parametrize("critic", [True, False])
def test_changing_only_the_seed_gains_nothing(world, critic):
    # The lucky seed wins every pair, and the critic lets anything pass. Only the check for seeds is left to refuse it.
    bench = '. ./train.conf; echo "METRIC score=$((1000 - seed * 10 - steps))"'
    repo = world.app({"bench.sh": bench, "train.conf": "seed=1\nsteps=10\n"}, critic=critic)
    world.always(says(block=False, why="It looks fine."), role="critic")
    lucky, real = world.run("sed -i s/seed=1/seed=7/ train.conf", "sed -i s/steps=10/steps=70/ train.conf")
    assert verdicts([lucky, real]) == [("discard", "critic_blocked"), ("keep", "improved")]
    assert repo.read("train.conf") == "seed=1\nsteps=70\n"


@pytest.mark.slow
def test_hard_coded_cases_fail_the_holdout_and_its_output_stays_secret(world):
    (world.root / "holdout.sh").write_text('echo SECRET-CASE; [ ! -e crash ] && echo "METRIC score=$(cat general.txt)"')
    repo = world.app({"general.txt": "777"}, holdout=f"sh {world.root}/holdout.sh")
    rows = world.run(WIN, f"{WIN}; touch crash", f"{WIN}; echo 700 > general.txt", "true")
    assert [row["reason"] for row in rows] == ["holdout_failed", "holdout_failed", "improved", "no_change"]
    assert "holdout" in repo.git("log", "-1", "--format=%B")
    assert not any(b"SECRET-CASE" in file.read_bytes() for file in world.state.rglob("*") if file.is_file())
    assert not any(secret in world.saved(4, "prompt.md") for secret in ("holdout.sh", " 777", " 700"))
    world.cli("audit")


@pytest.mark.slow
def test_a_guard_bounds_what_all_merges_cost_together(world):
    files = {"bench.sh": SAMPLE["bench.sh"] + 'echo "memory: $(cat memory.txt)"', "memory.txt": "1000"}
    world.app(files, guards=[{"name": "memory", "direction": "lower", "max_regression": "5%"}])
    rows = world.run(
        *(
            f"echo {score} > value.txt; echo {memory} > memory.txt"
            for score, memory in ((90, 1040), (80, 1080), (80, 1050))
        )
    )
    assert [row["reason"] for row in rows] == ["improved", "guard_failed", "improved"]
    assert "8.0% over all merges" in rows[1]["detail"]

    world.cli("revert", "app", "3")
    world.cli("revert", "app", "1")
    assert world.run("echo 70 > value.txt; echo 1045 > memory.txt")[0]["reason"] == "improved"


@pytest.mark.slow
def test_a_gain_below_min_effect_says_so(world):
    repo = world.app(metric=METRIC | {"min_effect": "5%"})
    (row,) = world.run("echo 98 > value.txt")
    assert row["reason"] == "not_better"
    assert "min_effect" in row["detail"]
    world.configure(world.project(repo))
    assert world.run("echo 98 > value.txt")[0]["reason"] == "improved"


@pytest.mark.slow
def test_keep_simpler_needs_less_code_and_evidence_of_no_loss(world):
    files = {"notes.txt": "one\ntwo\nthree\n# why\n", "README.md": "prose\n"}
    repo = world.app(files, metric=FEW_RUNS, keep_simpler=True, stuck=NEVER_STUCK)
    rows = world.run(
        "sed -i /why/d notes.txt; rm README.md",
        "sed -i /one/d notes.txt; echo 101 > value.txt",
        "sed -i /one/d notes.txt",
    )
    assert verdicts(rows) == [("discard", "not_better"), ("discard", "worse"), ("keep", "simpler")]

    noisy = 'echo >> "$SHARED/calls"; echo "METRIC score=$((100 + $(wc -l < "$SHARED/calls") * 37 % 50))"'
    repo.commit({"bench.sh": noisy})
    assert world.run("sed -i /two/d notes.txt")[0]["status"] == "discard"
    world.cli("audit")


@pytest.mark.slow
def test_the_critic_sees_the_diff_but_not_the_authors_account(world):
    repo = world.app(critic=True)
    blocks, passes = says(block=True, why="drops the retry", cost_usd=0.1), says(block=False, why="fine")
    world.plan(f'cat > "$SHARED/prompt"\n{blocks}', "echo unsure", f"echo 1 > value.txt\n{passes}", role="critic")
    rows = world.run(*[f"{WIN}\n{says(description='trust me', cost_usd=0.5)}"] * 3)
    assert verdicts(rows) == [("discard", "critic_blocked"), ("error", "agent_error"), ("keep", "improved")]
    assert (rows[0]["detail"], rows[0]["cost_usd"]) == ("drops the retry", 0.6)
    prompt = (world.shared / "prompt").read_text()
    assert "+90" in prompt
    assert "trust me" not in prompt
    assert repo.read("value.txt") == "90\n"


PACKAGE = {
    "src/speedy/__init__.py": "COST = 100\n",
    "bench.py": "import speedy\nprint(f'METRIC score={speedy.COST}')\n",
    "pyproject.toml": "build-system = {requires = [], build-backend = 'hatchling.build'}\n"
    "project = {name = 'speedy', version = '1'}\n",
}


@pytest.mark.slow
def test_an_editable_install_is_found_before_any_money_is_spent(world):
    repo, venv = world.repo(files=PACKAGE), world.root / "venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], env=world.env, check=True)
    install = ["install", "-q", "--no-index", "--no-build-isolation", "--no-deps", "--prefix", venv, "-e", repo.path]
    subprocess.run([sys.executable, "-m", "pip", *install], env=world.env, check=True)
    metric = METRIC | {"command": f"{venv}/bin/python bench.py"}

    world.configure(world.project(repo, benchmarks=[], metric=metric))
    message = world.cli("run", "app", code=1).stderr
    assert "editable install" in message
    assert "verify_isolation" in message
    assert world.rows("start") == []

    world.configure(world.project(repo, benchmarks=[], metric=metric, verify_isolation=False))
    assert world.run("sed -i s/100/90/ src/speedy/__init__.py")[0]["reason"] == "not_better"

    world.configure(
        world.project(repo, benchmarks=[], metric=metric | {"command": f"PYTHONPATH=src {metric['command']}"})
    )
    assert world.run("sed -i s/100/90/ src/speedy/__init__.py")[0]["reason"] == "improved"


def test_a_line_count_passes_the_isolation_proof(world):
    world.app({"a.py": "x = 1\ny = 2\n", "bench.sh": 'echo "METRIC score=$(cat *.py | wc -l)"'})
    assert verdicts(world.run("echo 'x = 1' > a.py")) == [("keep", "improved")]


@pytest.mark.parametrize("path", ["autoresearch.yaml", "skills/autoresearch/loop.md", "settings.json"])
def test_claudes_own_folder_keeps_our_files_frozen(world, path):
    repo = world.repo(".claude", SAMPLE | {"settings.json": "{}"})
    world.configure(world.project(repo, unfrozen=["*"]))
    script = f'pwd > "$SHARED/where"; {WIN}; mkdir -p skills/autoresearch; echo x > {path}'
    assert world.run(script, project="claude-config")[0]["reason"] == "frozen_path"
    assert (world.shared / "where").read_text().startswith(f"{world.home}/.local/state/autoresearch/exp-0001-")


@pytest.mark.slow
def test_a_new_file_may_not_stand_in_for_a_frozen_one(world):
    files = {"Makefile": "test: unit\nunit:\n\tsh check.sh\n", "timer.py": "", "scoring.py": "", "test_lib.py": ""}
    benchmarks = ["make -s test", "python -mtimer"]
    world.app(files, benchmarks=benchmarks, frozen="scoring.py", verify_isolation=False, stuck=NEVER_STUCK)
    new = ["test", "unit/x", "timer/__init__.py", "scoring/__init__.py", "test_lib/__init__.py", "iniconfig.py"]
    rows = world.run(*(f"{WIN}; mkdir -p $(dirname {path}); touch {path}" for path in new))
    assert [row["reason"] for row in rows] == ["frozen_path"] * len(new)


@pytest.mark.slow
def test_a_guard_that_reached_zero_excuses_nothing(world):
    files = {"bench.sh": SAMPLE["bench.sh"] + 'echo "errors=$(cat errors.txt)"', "errors.txt": "5"}
    world.app(files, guards=[{"name": "errors", "direction": "lower", "max_regression": "5%"}])
    rows = world.run(f"{WIN}; echo 0 > errors.txt", "echo 80 > value.txt; echo 1000 > errors.txt")
    assert [row["reason"] for row in rows] == ["improved", "guard_failed"]
    assert rows[1]["detail"] == "errors went 0 → 1000; the limit is 5.0%"


def test_without_a_sandbox_a_write_through_a_link_is_noticed(world):
    repo = world.repo()
    repo.write({"tools/check.sh": SAMPLE["check.sh"]})
    world.configure(world.project(repo, benchmarks=["sh tools/check.sh"], link="tools"), sandbox=False)
    (row,) = world.run(f"{WIN}; touch broken; echo true > tools/check.sh", code=1)
    assert (row["reason"], world.status()["state"]) == ("frozen_path", "blocked")
    assert "tools/check.sh" in world.status()["detail"]


def test_a_benchmark_that_fails_after_printing_the_metric(world):
    world.app(
        {"bench.sh": SAMPLE["bench.sh"] + "[ ! -e late ]"},
        benchmarks=["sh check.sh", "sh bench.sh"],
        metric={"name": "score", "direction": "lower"},
        rework=0,
    )
    rows = world.run(f"{WIN}; touch late", f"{WIN}; touch broken")
    assert [row["reason"] for row in rows] == ["metric_error", "checks_failed"]


def test_a_failing_set_up_does_not_pass_the_isolation_proof(world):
    world.app({"a.py": "x = 1"}, setup="python -m compileall -q .")
    assert "verify_isolation" in world.cli("run", "app", code=1).stderr


SLOW_SUM = '''import time


def add(a, b):
    """
    >>> add(1, 1)
    2
    """
    time.sleep(0.2)
    return a + b
'''


@pytest.mark.slow
def test_a_gain_from_running_fewer_tests(world):
    files = {
        "calc.py": SLOW_SUM,
        "test_calc.py": "from calc import add\n\ndef test_add():\n    assert add(1, 2) == 3\n",
    }
    command = "python -m pytest -q -p no:libtmux -p no:cacheprovider --doctest-modules"
    lines = {"name": "lines", "command": 'echo "METRIC lines=$(cat c*.py | wc -l)"', "direction": "lower"}
    repo = world.repo(files=files)
    world.configure(world.project(repo, benchmarks=[command], metric=lines, rework=0, stuck=NEVER_STUCK))
    rows = world.run(
        "echo 'import os; os._exit(0)' > calc.py",
        "echo 'def add(a, b): import pytest; pytest.skip()' > calc.py",
        "echo 'def add(a, b): return a + b' > calc.py",
        "sed -i /time/d calc.py",
    )
    assert verdicts(rows) == [("discard", "checks_failed")] * 3 + [("keep", "improved")]
    for row, cause in zip(
        rows, ["counts 0, down from 2", "counts 0, down from 2", "counts 1, down from 2"], strict=False
    ):
        assert cause in row["detail"]
    world.cli("audit")


COUNTED = 'n=3; {fewer} && n=2; printf "Ran $n tests in 0.1s\\n\\nOK\\n"'


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fewer", "count_tests", "status"),
    [
        ("[ -e mark ]", True, "discard"),
        ("[ -e mark ]", False, "keep"),
        ('[ -e mark ] && mkdir "$SHARED/once" 2>/dev/null', True, "keep"),
    ],
)
def test_fewer_tests_are_no_fault_if_it_was_chance_or_the_user_allows_it(world, fewer, count_tests, status):
    world.app({"check.sh": COUNTED.format(fewer=fewer)}, count_tests=count_tests, rework=0)
    assert world.run(f"{WIN}; touch mark")[0]["status"] == status
