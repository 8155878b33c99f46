"""`init`, on small real projects."""

import os
import pty
import select
import subprocess
import sys

import pytest
import yaml
from harness import needs
from harness.world import SAMPLE, Repo, verdicts, wait_for

SCORE = ("--benchmark", "sh check.sh", "--metric", "score", "--metric-command", "sh bench.sh", "--direction", "lower")

PYTHON = {
    ".gitignore": ".venv/\n.env\n__pycache__/\n",
    "pyproject.toml": '[project]\nname = "adder"\nversion = "1"\n',
    "src/adder/__init__.py": "def add(a, b):\n    return a + b\n",
    "tests/test_add.py": (
        "import unittest\nfrom adder import add\n\nclass Add(unittest.TestCase):\n"
        "    def test_add(self):\n        self.assertEqual(add(1, 2), int(open('.env').read()))\n"
    ),
}
NODE = {
    ".gitignore": "node_modules/\n",
    "package.json": '{"scripts": {"test": "node test.js"}, "dependencies": {"three": "1"}}',
    "index.js": "exports.add = (a, b) => a + b;\n",
    "test.js": "require('assert').equal(require('./index').add(1, 2), require('three'));\n",
}
GO = {
    "go.mod": "module adder\n\ngo 1.18\n",
    "add.go": "package adder\n\nfunc Add(a, b int) int { return a + b }\n",
    "add_test.go": "package adder\n",
}


def written(world):
    return yaml.safe_load(world.config_file.read_text())


def converse(world, arguments, dialogue):
    """Run a command on a terminal, and type each answer when its question shows. Returns its exit code and output."""
    ours, theirs = pty.openpty()
    child = world.spawn(*arguments, stdin=theirs, stdout=theirs, stderr=theirs)
    shown = ""

    def read():
        nonlocal shown
        while select.select([ours], [], [], 0)[0]:
            shown += os.read(ours, 65536).decode(errors="replace")
        return shown

    def wait_for_question(question, start):
        wait_for(lambda: question in read()[start:], lambda: f"{question} in\n{shown}")

    def has_ended():
        read()  # A child whose terminal is full would never end.
        return child.poll() is not None

    answered_up_to = 0
    for question, answer in dialogue:
        wait_for_question(question, answered_up_to)
        answered_up_to = len(shown)
        os.write(ours, answer.encode() + b"\n")
    wait_for(has_ended, lambda: f"the end of\n{shown}")
    read()
    os.close(ours)
    os.close(theirs)
    return child.returncode, shown


def enter_at(*questions):
    """The part of a dialogue that keeps the default of each question."""
    return [(question, "") for question in questions]


@pytest.mark.slow
def test_flags_give_a_project_that_runs_and_an_estimate(world):
    repo = world.repo()
    world.configure(hours="22:00-23:00")
    caps = ("--daily-usd", "$3", "--experiment-usd", "0,25", "--time-limit", 9)

    output = world.cli("init", *SCORE, *caps, "--goal", "Lower it: a lot", "--yes", cwd=repo.path).stdout

    assert "It works: score is 100" in output and "use bench.sh, check.sh: frozen" in output
    assert "About 6 experiments a night, limited by time" in output and "Budget: 12, from $3.00" in output
    assert written(world)["budget"] == {"daily_usd": 3, "experiment_usd": 0.25}
    assert written(world)["projects"][0]["goal"] == "Lower it: a lot"
    assert repo.leftovers() == world.rows(None) == [] and repo.git("status", "--porcelain") == ""
    world.configure(*written(world)["projects"])  # At any hour.
    assert verdicts(world.run("echo 80 > value.txt")) == [("keep", "improved")]

    before = world.config_file.read_bytes()
    assert "already in" in world.cli("init", repo.path).stdout
    assert "--name" in world.cli("init", repo.path, *SCORE, "--yes", code=1).stderr
    assert world.config_file.read_bytes() == before


@pytest.mark.slow
def test_questions_are_asked_again_until_the_commands_work(world):
    repo = world.repo()
    usual = enter_at("Paths that", "fresh worktree", "to copy", "to link", "Minutes", "one experiment")
    dialogue = [
        ("Goal", "Lower the score"),
        ("must pass", "sh chek.sh"),
        ("Metric", "score"),
        ("measure", "sh bench.sh"),
        ("better", "lower"),
        *usual,
        ("a day", "plenty"),
        ("not a number", "10"),
        ("study data", ""),
        ("try again?", "y"),
        ("[Lower the score]", ""),
        ("[sh chek.sh]", "sh check.sh"),
        *enter_at("[score]", "[sh bench.sh]", "better"),
        *usual,
        ("[10]", ""),
        ("study data", "y"),
        ("Which", ""),
        ("Which", "exploratory"),
        ("Add this to", "y"),
    ]

    code, shown = converse(world, ["init", repo.path], dialogue)

    assert code == 0 and "About 5 experiments a night, limited by the budget" in shown, shown
    metric = {"name": "score", "command": "sh bench.sh", "direction": "lower"}
    project = {"path": "~/app", "goal": "Lower the score", "benchmarks": ["sh check.sh"], "metric": metric}
    assert "merged into exploratory/app unasked" in shown
    assert written(world) == {
        "projects": [project | {"integrity": "exploratory", "time_limit_minutes": 10}],
        "budget": {"daily_usd": 10},  # It is the default too, but only a written one binds a subscriber.
    }


@pytest.mark.parametrize(
    ("mode", "goal_question", "asks_for_setup"),
    [("judge", "Goal", False), ("fix", "Goal", True), ("debug", "The symptom", True), ("security", "Goal", False)],
)
def test_a_mode_is_asked_only_what_it_needs(world, mode, goal_question, asks_for_setup):
    repo = world.repo()
    dialogue = [(goal_question, "It is slow"), ("must pass", "sh check.sh"), ("Paths that", "")]
    if asks_for_setup:
        dialogue += enter_at("fresh worktree", "to copy", "to link")
    dialogue += enter_at("Minutes", "one experiment", "a day", "study data", "Add this to")

    code, shown = converse(world, ["init", repo.path, "--mode", mode], dialogue)

    assert code == 0 and "Metric" not in shown, shown
    assert written(world)["projects"][0]["mode"] == mode


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (("app", *SCORE), 1, "sign off with --yes"),
        (("app", "--yes"), 1, "nothing to measure"),
        (("app", "--yes", "--benchmark", "echo oops; false"), 1, "oops"),
        (("app", "--yes", *SCORE[:-2]), 2, "--direction"),
        (("app", "--yes", *SCORE, "--daily-usd", 1), 2, "no experiment could ever start"),
        ((".", "--yes"), 1, "git init"),
    ],
)
def test_what_is_not_signed_off_or_cannot_work_is_not_added(world, arguments, code, message):
    repo = world.repo(files=SAMPLE)
    assert message in world.cli("init", *arguments, code=code).stderr
    assert not world.config_file.exists() and repo.leftovers() == []


@pytest.mark.slow
def test_python_runs_the_worktree_although_the_checkout_is_installed_editable(world):
    repo = world.repo(files=PYTHON)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", repo.path / ".venv"], env=world.env, check=True)
    [packages] = repo.path.glob(".venv/lib/*/site-packages")
    repo.write({".env": "3", packages / "adder.pth": f"{repo.path}/src\n"})

    naive = world.cli("init", repo.path, "-y", "--benchmark", ".venv/bin/python -m unittest discover -s tests", code=1)
    assert "does not come from the worktree" in naive.stderr

    assert "Found a Python project" in world.cli("init", repo.path, "-y").stdout
    [project] = written(world)["projects"]
    assert (project["link"], project["copy"], project["scope"]) == ([".venv"], [".env"], ["src/"])


@pytest.mark.slow
@needs.program("npm")
def test_node_gets_the_checkouts_packages(world):
    repo = world.repo(files=NODE)
    repo.write({"node_modules/three/index.js": "module.exports = 3;\n"})
    world.env["npm_config_update_notifier"] = "false"

    world.cli("init", repo.path, "-y")

    [project] = written(world)["projects"]
    assert (project["benchmarks"], project["link"]) == (["npm run test"], ["node_modules"])
    assert "worktree_dir" not in project


@pytest.mark.slow
@needs.program("go")
def test_go_in_a_folder_whose_name_is_taken(world):
    repo = world.repo("mono", {f"app/{name}": text for name, text in GO.items()})
    world.app()

    world.cli("init", repo.path / "app", "-y")

    project = written(world)["projects"][1]
    assert (project["name"], project["benchmarks"]) == ("mono-app", ["go test ./..."])


def test_rust_gets_a_build_folder_of_its_own_and_the_lock_file(world):
    repo = world.repo(files={"Cargo.toml": "[workspace]\n", "src/lib.rs": "#[test]\nfn passes() {}\n"})
    repo.write({"Cargo.lock": ""})

    failed = world.cli("init", repo.path, "-y", "--setup", "false", code=1)  # So that cargo need not be installed.

    assert "cargo test --release --quiet --workspace --target-dir target" in failed.stdout
    assert 'copy: ["Cargo.lock"]' in failed.stdout


@pytest.mark.slow
def test_claudes_folder_becomes_a_repository_without_its_secrets(world):
    folder = Repo(world, world.claude_dir)
    kept = ["CLAUDE.md", "agents/helper.md", "skills/pdf/SKILL.md", "skills/pdf/scripts/fill.py"]
    secret = [".credentials.json", "settings.json", "history.jsonl", "projects/app/1.jsonl", "projects/app/memory.md"]
    secret += ["skills/pdf/.env", "skills/pdf/token.json", "skills/private/SKILL.md"]
    folder.write(dict.fromkeys(kept + secret, "{}") | {".gitignore": "skills/private/\n!*.json"})
    world.configure({"path": "~/.claude", "benchmarks": []})

    assert "autoresearchd init ~/.claude" in world.status("claude-config")["detail"]
    assert "init ~/.claude --yes" in world.cli("init", "~/.claude", code=1).stdout
    assert not (world.claude_dir / ".git").exists()

    assert "already in" in world.cli("init", "~/.claude", "--yes").stdout
    assert folder.git("ls-tree", "-r", "--name-only", "main").split() == [".gitignore", *kept]

    folder.write({"new-in-this-version/login.json": "{}", "agents/transcript.jsonl": "{}"})
    folder.git("add", "-A")
    assert folder.git("ls-files").split() == [".gitignore", *kept]
    metric = {"name": "n", "command": "echo n=1", "direction": "lower"}
    world.configure({"path": "~/.claude", "metric": metric, "verify_isolation": False})
    opening = world.run("echo '!.credentials.json' >> .gitignore", project="claude-config")
    assert verdicts(opening) == [("discard", "frozen_path")]
    (world.claude_dir / ".gitignore").unlink()
    folder.git("add", "-A")
    assert set(folder.git("ls-files").split()) == {*kept, "skills/private/SKILL.md"}


@pytest.mark.slow
def test_flags_for_a_pattern_guards_frozen_paths_and_the_isolation_proof(world):
    world.repo(files=SAMPLE | {"bench.sh": 'echo "took $(cat value.txt)"; echo rss=5', "unused.py": ""})
    flags = ["--metric-command", "sh bench.sh", "--pattern", r"took (\d+)", "--frozen", "notes.txt", "-y"]
    assert "--direction" in world.cli("init", "app", *flags, code=2).stderr
    flags += ["--direction", "lower"]
    assert "rss_mb:lower:5%" in world.cli("init", "app", *flags, "--guard", "rss", code=2).stderr
    assert "direction" in world.cli("init", "app", *flags, "--guard", "rss:less:5%", code=2).stderr
    flags += ["--guard", "rss:lower:5%"]
    assert "verify_isolation" in world.cli("init", "app", *flags, code=1).stderr

    world.cli("init", "app", *flags, "--no-verify-isolation")

    (project,) = written(world)["projects"]
    assert project["metric"] == {"command": "sh bench.sh", "pattern": r"took (\d+)", "direction": "lower"}
    assert project["guards"] == [{"name": "rss", "direction": "lower", "max_regression": "5%"}]
    assert (project["frozen"], project["verify_isolation"]) == (["notes.txt"], False)
