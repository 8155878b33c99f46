"""`finalize`: branches for pull requests."""

import shlex
import subprocess
from pathlib import Path

import pytest
from harness.parts import PARTS, lowers
from harness.team import Team
from harness.world import until_released, wait_for


def branches(repo):
    return repo.git("for-each-ref", "--format=%(refname:short)", "refs/heads").splitlines()


@pytest.mark.slow
def test_experiments_that_share_files_stay_together_and_each_branch_is_measured_alone(world):
    repo = world.app(PARTS)
    base = repo.tip()
    assert "no merged experiment" in world.cli("finalize", "app", code=1).stderr
    world.run(lowers("a"), lowers("b"))
    repo.commit({"c": "9\n"})
    world.run(lowers("a", 1))
    repo.write({"notes.txt": "mine"})
    tip = repo.tip()

    first, second = made = world.json("finalize", "app")
    assert [(each["experiments"], each["files"], each["base"]) for each in made] == [
        ([1, 3], ["a"], base),
        ([2], ["b"], base),
    ]
    assert [(each["metric"]["before"], each["metric"]["after"]) for each in made] == [(30, 21), (30, 25)]
    assert repo.subjects(first["name"]) == ["experiment: lower a", "experiment: lower a", "first"]
    assert branches(repo) == [first["name"], second["name"], "main"]
    assert (repo.tip("HEAD"), repo.read("notes.txt"), repo.leftovers()) == (tip, "mine", [])

    assert "Nothing was pushed" in world.cli("finalize", "app").stdout
    assert repo.tip(first["name"]) == first["commit"]
    repo.git("branch", "-f", second["name"], "main")
    assert f"{second['name']}-v2" in world.cli("finalize", "app").stdout
    assert repo.tip(second["name"]) == tip


@pytest.mark.slow
def test_a_branch_that_fails_alone_means_no_branch_until_it_is_joined(world):
    repo = world.app(PARTS | {"check.sh": "test $(cat a) -le $(cat b)"})
    world.run(lowers("a"), lowers("b"), lowers("c"))
    error = world.cli("finalize", "app", code=1).stderr
    assert "2-lower-b fails on its own" in error
    assert "--join 2,ID" in error
    assert (branches(repo), repo.leftovers()) == (["main"], [])

    assert "--join names #9" in world.cli("finalize", "app", "--join", "2,9", code=2).stderr
    assert [each["experiments"] for each in world.json("finalize", "app", "--join", "2,1")] == [[1, 2], [3]]


def test_a_branch_that_is_worse_alone_is_called_so(world):
    repo = world.app(PARTS | {"bench.sh": 'echo "METRIC score=$((100 + $(cat a) * ($(cat b) - 8) + $(cat b)))"'})
    world.run(lowers("b"), lowers("a", 20))
    assert "is worse" in world.cli("finalize", "app").stdout.partition("2-lower-a")[2]
    assert len(branches(repo)) == 3


@pytest.mark.slow
def test_what_is_pushed_or_reverted_is_left_out_and_nothing_is_pushed(world):
    repo, remote = world.app(PARTS), str(world.root / "remote")
    repo.git("init", "-q", "--bare", remote)
    repo.git("remote", "add", "origin", remote)
    world.run(lowers("a"))
    repo.git("push", "-q", "origin", "main")
    pushed = repo.git("ls-remote", "origin")
    world.run(lowers("b"), lowers("c"))
    world.cli("revert", "app", "2")
    repo.git("branch", "autoresearch")
    (made,) = world.json("finalize", "app", "--no-measure")
    assert (made["experiments"], made["metric"], made["base"]) == ([3], None, repo.tip("origin/main"))
    assert (made["name"], world.status()["unpushed"]) == ("autoresearch-app-3-lower-c", 1)
    assert repo.git("ls-remote", "origin") == pushed


@pytest.mark.slow
def test_an_experiment_that_builds_on_the_users_commit_needs_a_later_base(world):
    repo = world.app(PARTS)
    world.run(lowers("a"))
    mine = repo.commit({"b": "9\n"})
    world.run(lowers("b"))
    assert "name a --base that has it" in world.cli("finalize", "app", code=1).stderr
    assert "is no commit" in world.cli("finalize", "app", "--base", "nope", code=2).stderr
    assert (branches(repo), repo.leftovers()) == (["main"], [])
    assert [each["experiments"] for each in world.json("finalize", "app", "--base", mine)] == [[2]]


@pytest.mark.slow
def test_an_interrupted_or_killed_finalize_leaves_nothing(world):
    repo = world.app(PARTS | {"check.sh": f'if [ -e "$SHARED/slow" ]; then {until_released()}; fi'})
    world.run(lowers("a"))
    for ending in ("terminate", "kill"):
        (world.shared / "slow").touch()
        running = world.spawn("finalize", "app")
        world.wait_at()
        getattr(running, ending)()
        running.wait()
        wait_for(lambda: not world.processes("check.sh"))
        (world.shared / "at-go").unlink()
        (world.shared / "slow").unlink()
        if ending == "kill":
            world.run("true")
        assert (branches(repo), repo.leftovers()) == (["main"], [])


@pytest.mark.slow
@pytest.mark.parametrize("merge", ["review", "branch"])
def test_waiting_winners_get_branches_and_a_second_run_changes_and_measures_nothing(world, merge):
    counted = PARTS["bench.sh"] + '; echo >> "$SHARED/runs"'
    repo = world.app(PARTS | {"bench.sh": counted}, merge=merge)
    world.run(lowers("a"), lowers("b"))
    first = world.cli("finalize", "app")
    assert "2 of 2: autoresearch/app/2-lower-b" in first.stderr
    assert repo.subjects("autoresearch/app/2-lower-b") == ["experiment: lower b", "first"]

    def state():
        descriptions = [file.read_text() for file in sorted(world.state.glob("pull-requests/app/*.md"))]
        return repo.git("for-each-ref"), (world.shared / "runs").read_text(), descriptions

    (world.state / "pull-requests/app/1-lower-a.md").write_text("In my own words.")
    before = state()
    assert "(made earlier)" in world.cli("finalize", "app").stdout
    assert state() == before


@pytest.mark.slow
def test_a_branch_in_review_stays_when_main_moves_and_a_further_winner_gets_a_new_one(world):
    repo = world.app(PARTS, merge="branch")
    world.run(lowers("a"))
    (made,) = world.json("finalize", "app")
    repo.git("switch", made["name"])
    reviewed = repo.commit({"a": "6\n"}, "as review asked")
    repo.git("switch", "main")
    repo.commit({"notes.txt": "more\n"})

    (again,) = world.json("finalize", "app")
    assert (again["name"], again["commit"], again["base"]) == (made["name"], reviewed, made["base"])
    assert again["metric"]["after"] == 26

    world.run(lowers("a", 1))
    (grown,) = world.json("finalize", "app")
    assert (grown["name"], grown["experiments"], grown["base"]) == (made["name"] + "-v2", [1, 2], repo.tip())
    assert repo.tip(made["name"]) == reviewed


@pytest.mark.slow
def test_the_description_stands_alone_and_its_commands_work(world):
    repo = world.app(PARTS | {"probe.sh": "for word in one two; do echo $word; done"}, probe="sh probe.sh")
    team = Team(world, repo)
    world.run(lowers("a", hypothesis="a is summed by `__add__`; ask @someone about #12 <b>"))
    (made,) = world.json("finalize", "app")
    text = Path(made["description"]).read_text()

    assert "- **Lower a.** (`a`) A is summed by `__add__`; ask `@someone` about `#12` `<b>`." in text
    assert "| `score` | 30 | 25 | +16.7% |" in text
    assert all(part in text for part in ("Machine: ", "same output on 2 inputs", "A language model wrote this"))
    assert str(world.home) not in text

    push, create = made["commands"]
    title_and_body = f"--title 'Lower a' --body-file {made['description']}"
    assert create == f"gh pr create --base main --head {made['name']} {title_and_body}"
    repo.git(*shlex.split(push)[1:])
    team.colleague.git("fetch")
    script = text.partition("```sh\n")[2].partition("```")[0]
    printed = subprocess.check_output(["sh", "-ec", script], cwd=team.colleague.path, env=world.env, text=True)
    assert printed == "METRIC score=30\nMETRIC score=25\n"

    repo.git("remote", "add", "fork", "git@example.invalid:user/app.git")
    repo.git("config", "remote.pushDefault", "fork")
    push, create = world.json("finalize", "app")[0]["commands"]
    assert (f"fork {made['name']}" in push, f"--head user:{made['name']}" in create) == (True, True)
