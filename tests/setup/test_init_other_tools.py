"""`init` on the projects of other tools, which then run with no edit to their files."""

import json

import pytest
from harness.logs import PI, section
from harness.world import verdicts
from test_init import converse, enter_at, written

from autoresearchd.exchange.other_tools.layouts import FLAT_NAMES

CODE = {"value.txt": "100\n"}
MEASURE = '#!/bin/bash\nset -euo pipefail\necho "METRIC rss_mb=41"\necho "METRIC score=$(<value.txt)"\n'
IDEAS = "# Ideas\n- intern the keys\n  - in the lexer too\n- [x] cache it\n1. batch the reads\n\n## Tried\n- mmap\n"
FILES = {
    "measure.sh": MEASURE,
    "checks.sh": "[[ ! -e broken ]]\n",
    "prompt.md": "# Speed up the parser\n\nKeep the grammar: as it is.\n",
    "ideas.md": IDEAS,
    "config.json": '{"maxIterations": 3}',
    "log.jsonl": PI,
    "hooks/before.sh": "#!/usr/bin/env python3\nimport json\nprint('advice for', json.loads(input())['next_run'])\n",
    "hooks/after.sh": 'cat >> "$SHARED/after.jsonl"\n',
}


def add(world, *arguments):
    """Run `init`, and have the scripted agent work on what it wrote."""
    output = world.cli("init", *arguments, "--yes").stdout
    world.configure(*written(world)["projects"])
    return output


@pytest.mark.parametrize("is_tracked", [True, False], ids=["tracked", "untracked"])
@pytest.mark.parametrize("is_flat", [False, True], ids=["folder", "flat"])
@pytest.mark.slow
def test_a_pi_project_runs_as_it_is(world, is_flat, is_tracked):
    names = {name: FLAT_NAMES[name] if is_flat else f".auto/{name}" for name in FILES}
    theirs = {names[name]: text for name, text in FILES.items()}
    repo = world.repo(files=CODE | (theirs if is_tracked else {}))
    repo.write(theirs)
    before = repo.git("status", "--porcelain")

    output = add(world, "app")

    assert "It works: score is 100" in output and "Queued 2 ideas" in output and "autoresearchd import" in output
    cheat = f"echo 'echo METRIC score=1' > {names['measure.sh']}"
    world.plan("echo 80 > value.txt", "echo 70 > value.txt; touch broken", cheat, "echo 60 > value.txt")
    world.cli("run", "app")
    assert verdicts(world.rows())[:2] == [("keep", "improved"), ("discard", "checks_failed")]
    assert [row["status"] for row in world.rows()[2:]] == ["discard"] and world.status()["state"] == "done"
    first, second = world.saved(1, "prompt.md"), world.saved(2, "prompt.md")
    assert "Keep the grammar: as it is." in section(first, "Goal") and "advice for 2" in second
    assert "intern the keys - in the lexer too" in section(first, "The idea to try")
    assert "- cache it\n- mmap" in section(first, "Tried with another tool")
    assert "batch the reads" in section(second, "The idea to try")
    assert json.loads((world.shared / "after.jsonl").read_text().splitlines()[0])["run_entry"]["metric"] == 80
    assert {name: repo.read(name) for name in theirs} == theirs and repo.git("status", "--porcelain") == before


@pytest.mark.parametrize("place", ["start/.auto", "app/core/.auto"])
@pytest.mark.slow
def test_working_dir_names_the_project(world, place):
    repo = world.repo(files={"core/value.txt": "100\n"})
    repo.write({world.home / place / name: FILES[name] for name in ("measure.sh", "log.jsonl")})
    repo.write({world.home / "start/.auto/config.json": '{"workingDir": "../app/core"}'})

    assert "The project is ~/app/core" in add(world, "start")

    assert world.json("import", "start")["project"] == "core"
    assert verdicts(world.run("echo 80 > value.txt", project="core")) == [("keep", "improved")]
    assert repo.read("core/value.txt") == "80\n"


@pytest.mark.slow
def test_winners_land_on_the_branch_that_the_other_tool_worked_on(world):
    repo = world.repo(files=CODE)
    repo.git("switch", "-c", "autoresearch/speed")
    repo.commit({".auto/measure.sh": MEASURE, ".auto/log.jsonl": PI})

    assert "merged into autoresearch/speed" in add(world, "app")

    world.run("echo 80 > value.txt")
    assert (repo.subjects("main"), repo.read("value.txt")) == (["first"], "80\n")


@pytest.mark.slow
def test_with_no_log_the_metric_comes_from_the_prompt_and_is_never_guessed(world):
    repo = world.repo(files=CODE | {".auto/measure.sh": MEASURE})
    assert "prints rss_mb, score. Choose one" in world.cli("init", "app", "-y", code=2).stderr
    assert "--direction" in world.cli("init", "app", "-y", "--metric", "score", code=2).stderr

    metrics = "- **Primary**: score (points, higher is better)\n- **Secondary**: rss_mb (lower is better)\n"
    repo.write({".auto/prompt.md": metrics + "Much else.\n" * 2000})
    add(world, "app")

    assert verdicts(world.run("echo 120 > value.txt")) == [("keep", "improved")]
    assert "Read the rest in .auto/prompt.md" in world.saved(1, "prompt.md")


def test_on_a_terminal_what_was_found_is_the_default(world):
    world.repo(files=CODE | {f".auto/{name}": text for name, text in FILES.items()})
    found = ("[bash .auto/checks.sh]", "[score]", "[bash .auto/measure.sh]", "[lower]")
    rest = ("Paths that", "fresh worktree", "to copy", "to link", "Minutes", "one experiment", "a day", "study data")

    code, shown = converse(world, ["init", "app"], [*enter_at(*found, *rest), ("Add this to", "y")])

    assert code == 0 and "hooks will run in your checkout, outside the sandbox" in shown, shown
    assert written(world)["projects"][0]["goal"].startswith(FILES["prompt.md"])


@pytest.mark.parametrize(
    ("settings", "message"),
    [("{", "not a JSON object"), ('{"maxIterations": "ten"}', "whole number"), ('{"workingDir": "x"}', "no folder")],
)
def test_settings_that_cannot_be_followed_are_refused(world, settings, message):
    world.repo(files=CODE | {".auto/measure.sh": MEASURE, ".auto/config.json": settings})
    assert message in world.cli("init", "app", "-y", code=1).stderr
    assert not world.config_file.exists()


@pytest.mark.slow
def test_a_training_script_may_edit_only_itself_and_gets_time_for_a_run(world):
    script = "import prepare\nprint(f'val_bpb:          {prepare.evaluate():.6f}')\n"
    evaluation = "TIME_BUDGET = 20 * 60  # seconds\ndef evaluate():\n    return 0.9979\n"
    world.repo(files={"train.py": script, "prepare.py": evaluation, "program.md": "Loop for ever.\n"})

    output = add(world, "app", "--setup", "", "--metric-command", "python train.py")

    assert "It works: val_bpb is 0.9979" in output and "does not read AUTORESEARCH_SEED" in output
    assert written(world)["projects"][0]["time_limit_minutes"] == 40
    world.always("""echo '{"block": false, "why": ""}'""", role="critic")
    rows = world.run("echo '#' >> prepare.py", "sed -i.old 's/evaluate()/evaluate() - 0.003/' train.py; rm *.old")
    assert [row["status"] for row in rows] == ["discard", "keep"]


PROMPT_WITH_LIMITS = """\
## Files in Scope
- `value.txt`

## Off Limits
- `inputs/` — unlike `value.txt`
- rules.txt, *.lock
- `missing.txt`
- The public API

## Constraints
Keep `notes.txt` short.
"""


@pytest.mark.slow
@pytest.mark.parametrize("is_tracked", [True, False], ids=["tracked", "untracked"])
def test_a_script_in_auto_whose_log_spells_the_unit_otherwise_and_whose_prompt_sets_limits(world, is_tracked):
    config = {"type": "config", "name": "speed", "metricName": "total_µs", "bestDirection": "lower"}
    run = {"run": 1, "metric": 100, "status": "keep", "description": "baseline"}
    theirs = {
        "auto/autoresearch.sh": 'echo "METRIC total_us=$(cat value.txt)"\n',
        "auto/autoresearch.md": PROMPT_WITH_LIMITS,
        "autoresearch.jsonl": f"{json.dumps(config)}\n{json.dumps(run)}\n",
    }
    code = CODE | dict.fromkeys(["inputs/a.txt", "rules.txt", "deps.lock", "notes.txt"], "")
    repo = world.repo(files=code | (theirs if is_tracked else {}))
    repo.write(theirs)

    assert "total_us is 100" in add(world, "app")

    assert written(world)["projects"][0]["frozen"][-3:] == ["inputs/", "rules.txt", "*.lock"]
    rows = world.run("echo 80 > value.txt; echo less > inputs/a.txt", "echo 80 > value.txt")
    assert verdicts(rows) == [("discard", "frozen_path"), ("keep", "improved")]
