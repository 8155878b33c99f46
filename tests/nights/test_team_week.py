"""A week in a team that merges by pull request."""

import shlex
from pathlib import Path

import pytest
from harness.parts import lowers
from harness.team import WINS, Team
from harness.world import SAMPLE, verdicts

FILES = dict.fromkeys("abcdef", "10\n") | {
    "bench.sh": 'echo "METRIC score=$(($(cat a) + $(cat b) + $(cat c) + $(cat d) + $(cat e) + $(cat f)))"'
}
METRIC_FLAGS = ["--metric", "score", "--metric-command", "sh bench.sh", "--direction", "lower"]


def push_all(world, repo):
    """Run `finalize` and the `git push` lines that it prints. Returns the branches by their first experiment."""
    branches = {branch["experiments"][0]: branch for branch in world.json("finalize", "app")}
    for branch in branches.values():
        _git, *push = shlex.split(branch["commands"][0])
        repo.git(*push)
    return branches


@pytest.mark.slow
def test_after_a_week_status_report_and_audit_are_true(world):
    repo = world.repo(files=SAMPLE | FILES)
    team = Team(world, repo)
    team.pushes({"notes.txt": "the team's\n"})
    team.user_pulls()
    world.configure()
    world.cli("init", repo.path, "--yes", "--benchmark", "sh check.sh", *METRIC_FLAGS)

    # Monday: four winners, and four pull requests.
    world.run(lowers("a"), lowers("b"), lowers("c"), lowers("d"))
    assert world.status()["unpushed"] == 4
    branches = push_all(world, repo)
    assert (list(branches), world.status()["unpushed"]) == ([1, 2, 3, 4], 0)

    # Tuesday: others push, one is squashed under a title alone, and the user has a commit of their own.
    team.pushes({"f": "8\n"})
    team.squashes(branches[1]["name"], "Lower a (#17)")
    repo.commit({"mine.txt": "mine\n"}, "mine")
    team.user_pulls()
    world.run(lowers("e"))
    assert world.status()["on_own_branch"] == [2, 3, 4, 5]

    # Wednesday: one is changed in review, and squashed with its description as the message. One is closed.
    team.squashes(branches[2]["name"], "Lower b\n\n" + Path(branches[2]["description"]).read_text(), {"b": "7\n"})
    team.user_pulls()
    world.cli("reject", "app", 3)

    # Thursday: a colleague's change collides with the fourth. The fifth gets its pull request.
    repo.git("push", "-q")
    team.pushes({"d": "11\n"})
    team.user_pulls()
    assert list(push_all(world, repo)) == [5]

    # Friday: the closed one is offered again, and there is one more winner.
    again, last = world.run(lowers("c"), lowers("a", 1))
    assert verdicts([again, last]) == [("discard", "duplicate"), ("keep", "improved")]

    assert repo.tip() == team.remote.tip()
    assert repo.git("status", "--short") == ""
    assert repo.subjects(f"main..{WINS}") == ["experiment: lower a", "experiment: lower e"]

    status = world.status()
    assert (status["kept"], status["on_own_branch"], status["set_aside"], status["unpushed"]) == (4, [5, 7], [4], 1)
    report = world.json("report", "app")["projects"][0]
    assert [(row["id"], row["branch"]) for row in report["wins"]] == [(1, "main"), (2, "main"), (5, WINS), (7, WINS)]
    assert {each["reason"] for each in report["failures"]} == {"rejected", "conflict", "duplicate"}
    metric = report["total"]["metric"]
    assert metric["before"] - metric["after"] == 9 + 3 + 5  # a, b as review left it, and e. Not the colleague's f.

    audit = world.json("audit")
    assert (audit["problems"], [note["id"] for note in audit["notes"]]) == ([], [2])
    assert repo.leftovers() == []
