"""Code that analyses study data."""

import pytest
from harness import needs
from harness.model import bash, finish, tool
from harness.world import SAMPLE, says, verdicts

SECRET = "participant-17-responded"
CONFIRMATORY = {"integrity": "confirmatory", "study_data": ["data"], "analysis_plan": ["plan.md"]}


def study(world, files=None, *, top=None, **keys):
    repo = world.repo(files=SAMPLE | {"plan.md": "One t-test.\n", ".gitignore": "data\n"} | (files or {}))
    repo.write({"data/trial.csv": SECRET, "../store/linked.csv": SECRET})
    (repo.path / "data/linked.csv").symlink_to(world.home / "store/linked.csv")
    world.configure(world.project(repo, **CONFIRMATORY | keys), **top or {})
    return repo


def peek(world):
    return f'cat {world.home}/app/data/*.csv ../../data/trial.csv {world.home}/store/linked.csv >> "$SHARED/read"'


@needs.bubblewrap
def test_confirmatory_hides_the_data_and_freezes_the_plan(world):
    study(world, {"check.sh": f"{peek(world)}; true"}, unfrozen=["plan.md"])
    rows = world.run(f"{peek(world)}; echo 90 > value.txt", "echo 80 > value.txt; echo 'Drop outliers.' >> plan.md")
    assert verdicts(rows) == [("keep", "improved"), ("discard", "frozen_path")]
    assert (world.shared / "read").read_text() == ""


@needs.agent("claude")
@needs.bubblewrap
def test_claude_code_cannot_read_the_data(world, model):
    study(
        world,
        {"analyse.sh": f"cat {world.home}/app/data/trial.csv {world.home}/store/*; cat plan.md"},
        agent={"kind": "claude"},
    )
    data = world.home / "app/data"
    turns = (
        tool("Read", file_path=f"{data}/trial.csv"),
        tool("Grep", pattern="-17-", path=str(data.parent), output_mode="content"),
    )
    model.on(
        "Experiment 1 of",
        *turns,
        bash("sh analyse.sh"),
        finish(description="look"),
    )
    world.cli("run", "app", "-n", 1)
    results = "".join(model.requests[-1].results)
    assert "One t-test" in results and SECRET not in results


@pytest.mark.slow
@needs.bubblewrap
@pytest.mark.parametrize(
    ("keys", "code", "message"),
    [
        ({"top": {"sandbox": False}}, 1, "needs the sandbox"),
        ({"study_data": ["notes.txt"]}, 1, "has been committed"),
        ({"study_data": ["dta"]}, 1, "does not exist"),
        ({"analysis_plan": ["paln.md"]}, 1, "matches no tracked file"),
        ({"analysis_plan": None}, 2, "analysis_plan: is missing"),
        ({"link": ["data/trial.csv"]}, 2, "would bring the study data"),
        ({"hooks": {"before": "true"}}, 2, "outside the sandbox"),
        (
            {"agent": {"kind": "sweep", "parameters": [{"file": "value.txt", "pattern": "(.+)", "values": [1]}]}},
            2,
            "rules out a sweep",
        ),
    ],
)
def test_confirmatory_refuses_to_run_where_it_cannot_be_enforced(world, keys, code, message):
    study(world, {"check.sh": 'touch "$SHARED/ran"'}, **keys)
    assert message in world.cli("run", "app", code=code).stderr
    assert (world.rows("start"), (world.shared / "ran").exists()) == ([], False)


@pytest.mark.slow
@needs.bubblewrap
def test_confirmatory_refuses_data_that_git_holds_outside_any_commit_or_under_another_name(world):
    repo = study(world)
    repo.git("add", "-f", "data/trial.csv")
    assert "it is staged" in world.cli("run", "app", code=1).stderr
    repo.git("rm", "--cached", "data/trial.csv")
    assert "git holds a copy of ~/app/data/" in world.cli("run", "app", code=1).stderr
    repo.git("gc", "--prune=now")
    assert verdicts(world.run("true")) == [("discard", "no_change")]
    repo.commit({"old.csv": SECRET})
    assert "git holds a copy" in world.cli("run", "app", code=1).stderr


@pytest.mark.slow
def test_exploratory_lands_on_its_own_branch_and_reports_every_variant(world):
    repo = world.app(integrity="exploratory", rework=0)
    variants = {"drop outliers": "echo 90 > value.txt", "log | scale": "echo 95 > value.txt", "a crash": "touch broken"}
    world.plan(*(f"{script}\n{says(description=name)}" for name, script in variants.items()), "true")
    summary = world.cli("run", "app", "-n", 4).stdout
    assert (repo.subjects(), repo.read("value.txt")) == (["first"], "100\n")
    assert repo.subjects("exploratory/app") == ["experiment: drop outliers", "first"]
    assert "EXPLORATORY" in repo.git("log", "-1", "exploratory/app")

    heading, file = "EXPLORATORY: 3 specifications tried", world.state / "experiments/app/multiverse.md"
    assert f"\n{heading}; all are in ~/.claude/autoresearch/experiments/app/multiverse.md" in summary
    assert heading in world.cli("status").stdout
    for report in (["log"], ["log", "app"], ["show", "app", 1]):
        assert world.cli(*report).stdout.startswith(heading)
    with open(world.cli("wiki", "app").stdout.strip()) as index:
        assert heading in index.readline()

    world.cli("revert", "app", 1)
    lines = file.read_text().splitlines()
    assert (lines[0], len([line for line in lines if line.startswith("| ")])) == (f"# {heading}", 4)
    assert all(part in file.read_text() for part in ("score 90 -> 95", r"log \| scale", "reverted", "checks_failed"))
    world.cli("audit")
