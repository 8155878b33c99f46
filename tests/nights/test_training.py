"""A first night with a training script: real uv, git, tmux and Claude Code, and the config that `init` writes."""

import subprocess
from pathlib import Path

import pytest
import yaml
from harness import needs
from harness.model import bash, finish, tool
from harness.world import verdicts, wait_for

pytestmark = pytest.mark.slow

FILES = {file.name: file.read_text() for file in (Path(__file__).parent / "training").glob("*.py")} | {
    "pyproject.toml": '[project]\nname = "bigram"\nversion = "0.1.0"\nrequires-python = ">=3.11"\n',
    "program.md": "Lower val_bpb. Log each run in results.tsv, and never stop.\n",
    ".gitignore": ".venv/\n__pycache__/\nresults.tsv\n",
}
EXAMPLE = Path(__file__).parents[2] / "config" / "training.yaml"
SEED = 'int(os.environ.get("AUTORESEARCH_SEED", 42))'


def uv(repo, *arguments):
    subprocess.run(["uv", *arguments], cwd=repo.path, env=repo.world.env, check=True, capture_output=True)


def edit(file, old, new):
    return [tool("Read", file_path=file), tool("Edit", file_path=file, old_string=old, new_string=new)]


def rate(old, new):
    return edit("train.py", f"LEARNING_RATE = {old}", f"LEARNING_RATE = {new}")


# With the script as it came, and its one fixed seed. Seed 5 is 0.26% better than 42.
EVENING = {"use a better seed": edit("train.py", "seed(42)", "seed(5)"), "raise the rate": rate(0.063, 0.07)}

# Once the user has seeded it as `init` advises. Seeds move val_bpb by 0.2%, and the last change by 0.3%.
NIGHT = {
    "halve the rate": rate(0.07, 0.035),
    "cut the rate to a tenth": rate(0.07, 0.007),
    "raise the rate tenfold": rate(0.07, 0.7),
    "train on twice the tokens": edit("prepare.py", "30_000", "60_000"),
    "fix the better seed": edit("train.py", SEED, "5"),
    "raise the rate again": [*rate(0.07, 0.082), bash("uv run python -m py_compile train.py; echo compiled=$?")],
}


@needs.agent("claude")
def test_small_true_gains_are_merged_and_a_lucky_seed_is_not(world, model):
    world.env |= {"UV_OFFLINE": "1", "UV_PYTHON_DOWNLOADS": "never"}
    for number, (description, turns) in enumerate((EVENING | NIGHT).items(), 1):
        model.on(f"Experiment {number} of bigram", *turns, finish(description=description))
    model.on("You review one change", finish(block=False, why="It looks fine."))  # No verdict here rests on it.
    repo = world.repo("bigram", FILES, branch="master")
    told, failure = world.spawn("init", "--yes", cwd=repo.path).communicate()  # It shows the script's own traceback.
    assert "uv run prepare.py" in told and "train.txt" in failure and not world.config_file.exists()
    uv(repo, "run", "prepare.py")
    repo.commit({"uv.lock": repo.read("uv.lock")})

    set_up(world, repo)
    evening(world)
    seeded = repo.read("train.py").replace("import random", "import os\nimport random").replace("(42)", f"({SEED})")
    repo.commit({"train.py": seeded}, "seed from the environment")
    night(world, model)
    morning(world, repo)


def set_up(world, repo):
    told = world.cli("init", "--yes", cwd=repo.path).stdout
    assert "About 5 experiments a night, limited by the budget" in told and "8 to 26 more runs" in told
    assert "How small a gain can be seen is not known yet" in told and SEED in told and "frozen like" not in told

    [written], [example] = (yaml.safe_load(file.read_text())["projects"] for file in (world.config_file, EXAMPLE))
    assert written | {"goal": "", "path": ""} == example | {"goal": "", "path": ""}
    [project] = world.json("config")["projects"]
    assert (project["setup"], project["critic"], project["time_limit_minutes"]) == (["uv sync"], True, 10)
    assert project["stop"]["without_gain"] > 8 * 12 and not project["metric"]["min_effect"]

    examined = " ".join(world.cli("doctor").stdout.split())
    assert "the agent may edit 1 file" in examined and "Only the critic looks for that" in examined


def evening(world):
    world.cli("run", "bigram", "-n", len(EVENING))
    lucky, true = world.rows()
    assert verdicts([lucky, true]) == [("discard", "critic_blocked"), ("keep", "improved")]
    assert lucky["metric"]["gain"] > 0.002 and "only a random seed changed" in lucky["detail"]
    assert 0.002 < true["metric"]["gain"] < 0.004


def night(world, model):
    last = len(EVENING | NIGHT)
    world.cli("start")
    wait_for(lambda: len(world.rows("start")) > last, lambda: world.cli("status").stdout, seconds=600)
    world.cli("stop")

    *losses, frozen, lucky, true = world.rows()[len(EVENING) : last]
    assert {row["status"] for row in (*losses, lucky)} == {"discard"}
    assert all(row["metric"]["runs"] <= 2 for row in losses)  # Runs are dear.
    assert verdicts([frozen, true]) == [("discard", "frozen_path"), ("keep", "improved")]
    assert 0.002 < true["metric"]["gain"] < 0.0045
    assert "Do not run it yourself" in world.saved(last, "prompt.md", "bigram")
    assert any("compiled=0" in result for request in model.requests for result in request.results)
    assert sum("You review one change" in request.prompt and not request.step for request in model.requests) == 2


def morning(world, repo):
    merged = ["experiment: raise the rate again", "seed from the environment", "experiment: raise the rate"]
    assert repo.subjects("master")[:3] == merged and SEED in repo.read("train.py")
    assert repo.git("status", "--porcelain") == "" and repo.leftovers() == []
    report = world.cli("report").stdout
    assert "2 merged" in report and "#8 raise the rate again" in report and "report --measure" in report
    assert "will show" in world.cli("doctor").stdout
    world.cli("audit")
