"""`workload`: an agent writes the benchmark, and the daemon proves it."""

import pytest
from harness import codex_model, needs
from harness.model import bash, finish
from harness.world import says, verdicts

LIBRARY = "def total(numbers):\n    result = 0\n    for _ in range(9):\n        result = sum(n * n for n in numbers)\n"

# These two must last long enough for py-spy to find them, on a fast machine too.
USES_IT = "import lib, os; lib.total(range(500_000 + int(os.environ['AUTORESEARCH_SEED']) % 9))"
IDLES = "import lib, os; lib.total([int(os.environ['AUTORESEARCH_SEED'])]); sum(n for n in range(8_000_000))"
IGNORES_IT = "import os; os.environ['AUTORESEARCH_SEED']"


def writes(code):
    return f"""cat > "$AUTORESEARCH_PROBE_DIR/work.py" <<'END'
{code}
END
echo 'PYTHONPATH=$PWD python3 "$AUTORESEARCH_PROBE_DIR/work.py"' > "$AUTORESEARCH_PROBE_DIR/run"
"""


def app(world, **keys):
    repo = world.app({"lib.py": LIBRARY}, **({"metric": None, "critic": False} | keys))
    world.config_file.write_text("# Mine.\n" + world.config_file.read_text())
    return repo


def metric_command(world):
    return world.json("config")["projects"][0]["metric"]["command"]


@pytest.mark.slow
def test_a_workload_is_sent_back_proved_shown_and_then_measured(world):
    repo = app(world)
    tries = f'if grep "only .*% of its time" > "$SHARED/told"; then\n{writes(USES_IT)}else\n{writes(IDLES)}fi'
    world.always(f"{tries}\n{says(cost_usd=0.25)}", role="workload")

    shown = world.cli("workload", "app", "Summing squares", "--yes").stdout

    assert (world.shared / "told").read_text()
    assert all(part in shown for part in (USES_IT, "of its time in the project's code", "Its noise is", "$0.50"))
    assert world.config_file.read_text().startswith("# Mine.\n")
    assert world.status()["spent_usd"] == 0.5
    assert repo.git("status", "--porcelain") == ""
    script = metric_command(world).split()[-1]
    [row] = world.run(f"chmod u+w {script}; echo > {script}; sed -i 's/range(9)/range(1)/' lib.py")
    assert verdicts([row]) == [("keep", "improved")]
    assert row["metric"]["gain"] > 0.3, "the agent could not empty the workload"
    world.cli("audit")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("script", "problem"),
    [
        ("true", "has no file `run`"),
        (writes("import lib"), "does not draw its inputs"),
        (writes("raise SystemExit('no AUTORESEARCH_SEED')"), "exited with 1"),
        pytest.param(writes(IGNORES_IT), "does not come from the worktree", marks=pytest.mark.slow),
    ],
)
def test_one_that_is_not_proved_changes_nothing(world, script, problem):
    app(world)
    world.always(script, role="workload")

    assert problem in world.cli("workload", "app", "Anything", "--yes", code=1).stderr

    assert metric_command(world) is None
    assert list(world.home.glob(".local/share/autoresearch/workloads/*/*")) == []


@pytest.mark.slow
@needs.bubblewrap
@pytest.mark.parametrize("kind", [pytest.param(kind, marks=needs.agent(kind)) for kind in ("claude", "codex")])
def test_a_real_agent_writes_one_which_waits_for_the_users_yes(world, model, kind):
    codex = codex_model.CodexModel(world)
    app(world, agent={"kind": kind})
    model.on("Summing squares", bash(writes(USES_IT)), finish(description="sums"))
    codex.on("Summing squares", codex_model.shell(writes(USES_IT)), codex_model.finish(description="sums"))

    said = world.cli("workload", "app", "Summing squares", code=1)

    codex.close()
    assert USES_IT in said.stdout
    assert "To use the workload after all" in said.stderr
    assert metric_command(world) is None


def test_no_agent_runs_with_no_money_or_for_a_project_with_a_metric(world):
    repo = world.app()
    world.always('touch "$SHARED/ran"', role="workload")
    assert "has a metric of its own" in world.cli("workload", "app", "Anything", code=2).stderr

    world.configure(world.project(repo, metric=None), budget={"daily_usd": 3}, token_threshold={"api_budget_usd": 0})
    world.always('touch "$SHARED/ran"; kill -9 $$', role="workload")
    world.cli("workload", "app", "Anything", code=1)
    (world.shared / "ran").unlink()

    assert "$1.00 left today" in world.cli("workload", "app", "Anything", code=1).stderr
    assert not (world.shared / "ran").exists()


@pytest.mark.slow
def test_init_offers_one_where_it_finds_no_benchmark(world):
    repo = world.repo()

    assert "autoresearchd workload app" in world.cli("init", repo.path, "--yes", "--benchmark", "sh check.sh").stdout


@pytest.mark.slow
@needs.agent("claude")
def test_doctor_says_when_the_cap_is_too_small(world, model):
    repo = world.repo()
    project = world.project(repo, probe=True)

    def verdict_on(cap):
        world.configure(project, agent=None, budget={"experiment_usd": cap})
        return {each["check"]: each["status"] for each in world.json("doctor", code=None)["checks"]}["cap"]

    assert (verdict_on(1), verdict_on(2)) == ("warning", "ok")
