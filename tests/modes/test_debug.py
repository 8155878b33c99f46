"""`mode: debug`, and repairing what it confirms."""

import pytest
from harness import needs
from harness.model import bash, finish
from harness.world import says, verdicts

FILES = {
    "mean.py": "def mean(xs):\n    return sum(xs) / len(xs)\n",
    "check.py": "import mean\nassert mean.mean([2]) == 2\n",
}
WRITE = "mkdir tests; printf 'from mean import mean\\nassert mean([]) == 0\\n' > tests/test_empty.py"
RUN = "PYTHONPATH=. python -B tests/test_empty.py"
CONFIRM = f"{WRITE}\n{says(hypothesis='mean divides by zero for an empty list', result='confirmed', reproduction=RUN)}"
REPAIR = "sed -i 's/len(xs)/max(len(xs), 1)/' mean.py"


def symptom(world, **keys):
    repo = world.repo(files=FILES)
    usual = {"mode": "debug", "goal": "The report crashes on Sundays.", "metric": None, "rework": 0}
    world.configure(world.project(repo, benchmarks=["python -B check.py"], **usual | keys))
    return repo


def claim(command, script="true"):
    return f"{script}\n{says(hypothesis=command, result='confirmed', reproduction=command)}"


@pytest.mark.slow
def test_only_a_reproduction_that_fails_on_the_base_confirms(world):
    repo = symptom(world, stop={"without_gain": 99})
    once = '[ -e "$SHARED/once" ] || { touch "$SHARED/once"; python -c "import mean; mean.mean([])"; }'
    tries = {
        says(hypothesis="the locale is wrong", result="disproven", learned="it is UTC"): ("disproven", ""),
        says(hypothesis="trust me", result="confirmed"): ("inconclusive", "no reproduction"),
        claim("python -B check.py", "echo 'raise SystemExit(1)' >> mean.py"): ("inconclusive", "passes on the base"),
        claim("echo boom; exit 1"): ("inconclusive", "with the code deleted"),
        claim("python -c 'assert 0, object()'"): ("inconclusive", "with the code deleted"),
        claim("no-such-program"): ("inconclusive", "cannot be run"),
        claim(once): ("inconclusive", "passed when run again"),
        CONFIRM: ("confirmed", "ZeroDivisionError"),
        f"true\n{CONFIRM}": ("confirmed", "ZeroDivisionError"),
    }
    rows = world.run(*tries)
    for row, (reason, detail) in zip(rows, tries.values(), strict=True):
        assert (row["status"], row["reason"], row["commit"]) == ("finding", reason, None)
        assert detail in row["detail"]
    assert [(each["id"], each["reproduction"]) for each in world.json("findings", "app")["findings"]] == [(1, RUN)]
    assert all(part in world.saved(9, "prompt.md") for part in ("on Sundays", "(disproven): the locale is wrong", RUN))
    assert (repo.subjects(), repo.leftovers()) == (["first"], [])
    world.cli("audit")


@pytest.mark.slow
def test_with_fix_a_confirmed_bug_is_repaired_even_once_the_search_is_done(world):
    repo = symptom(world)
    world.plan(CONFIRM)
    assert "5 experiments without a gain" in world.cli("run", "app").stdout
    world.plan("echo 'def mean(xs): return 0' > mean.py", REPAIR, first=7)
    output = world.cli("run", "app", "--fix").stdout
    assert verdicts(world.rows()[6:]) == [("discard", "checks_failed"), ("keep", "improved")]
    assert "assert mean([]) == 0" in world.saved(7, "prompt.md")
    assert repo.subjects()[0] == "experiment: repair: mean divides by zero for an empty list"
    assert "0 open findings" in output
    world.cli("audit")
    world.cli("revert", "app", 8)
    assert world.status()["findings"] == 1


@pytest.mark.slow
def test_a_repair_has_no_samples_as_nothing_was_measured(world):
    repo = symptom(world)
    world.plan(CONFIRM, REPAIR)
    world.cli("run", "app", "--fix", "-n", 2)
    repair = world.json("show", "app", 2)
    assert (repair["status"], repair["metric"]) == ("keep", None)
    assert [each["samples"] for each in repair["comparisons"]] == [[]]
    assert "the reproduction of finding 1 fails without this change" in repo.git("log", "-1", "--format=%b")
    world.cli("audit")


def test_a_repair_that_breaks_the_set_up_is_an_error(world):
    symptom(world, setup=["test ! -e unbuildable"])
    world.plan(CONFIRM, f"{REPAIR}; touch unbuildable")
    world.cli("run", "app", "--fix", "-n", 2)
    assert verdicts(world.rows())[1] == ("error", "flaky")
    assert "the set-up failed" in world.rows()[1]["detail"]


@pytest.mark.slow
def test_a_repair_must_make_the_reproduction_pass_and_is_not_paid_for_once_the_bug_has_gone(world):
    repo = symptom(world, stop={"experiments": 1})
    world.plan(CONFIRM, "echo '# checked' >> mean.py")
    world.cli("run", "app", "--fix", "-n", 2)
    assert "the reproduction still fails" in world.rows()[1]["detail"]
    repo.commit({"mean.py": "def mean(xs):\n    return sum(xs) / (len(xs) or 1)\n"})
    assert "no longer there" in world.cli("run", "app", "--fix").stdout
    assert len(world.rows()) == 2
    assert "are for `security`" in world.cli("run", "app", "--fail-on", "high", code=2).stderr


def test_deleting_the_code_does_not_follow_a_link_that_the_reproduction_made(world):
    repo = symptom(world)
    repo.commit({"src/a.py": "x = 1\n"})
    world.run(claim(f"rm -rf src; ln -s {repo.path}/src src; exit 1"))
    assert repo.read("src/a.py") == "x = 1\n"


@pytest.mark.slow
def test_a_repair_that_edits_its_reproduction_waits_for_review(world):
    repo = symptom(world)
    repo.commit({"show.py": "import mean\nmean.mean([])\n"})
    world.plan(claim("python -B show.py"), "sed -i 2d show.py")
    assert "changes show.py, which its reproduction runs" in world.cli("run", "app", "--fix", "-n", 2).stdout
    assert verdicts(world.rows())[1] == ("held", "improved")
    world.cli("audit")


@pytest.mark.slow
def test_flaky_repairs_count_as_tries(world):
    repo = symptom(world, stop={"experiments": 1})
    world.run(CONFIRM)
    fails_once = "import os\nif not os.path.exists('cache'): os.mkdir('cache'); raise OSError\n"
    repo.commit({"mean.py": fails_once + "def mean(xs): return sum(xs)\n"})
    world.always('echo "def mean(xs): return sum(xs) + $N - $N" > mean.py')
    world.cli("run", "app", "--fix", "-n", 4)
    assert verdicts(world.rows()[1:]) == [("error", "flaky")] * 2


@pytest.mark.slow
@needs.agent("claude")
@needs.bubblewrap
def test_claude_code_can_confirm_a_hypothesis(world, model):
    symptom(world, agent={"kind": "claude"})
    model.on("Experiment 1 of", bash(WRITE), finish(description="empty list", result="confirmed", reproduction=RUN))
    world.cli("run", "app", "-n", 1)
    assert verdicts(world.rows()) == [("finding", "confirmed")]
