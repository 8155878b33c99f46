"""`finalize`: branches for pull requests."""

import pytest
from harness.parts import PARTS, lowers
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
    assert "exists, with other content" in world.cli("finalize", "app", code=1).stderr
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


def test_an_experiment_that_builds_on_the_users_commit_needs_a_later_base(world):
    repo = world.app(PARTS)
    world.run(lowers("a"))
    mine = repo.commit({"b": "9\n"})
    world.run(lowers("b"))
    assert "name a --base that has it" in world.cli("finalize", "app", code=1).stderr
    assert "is no commit" in world.cli("finalize", "app", "--base", "nope", code=2).stderr
    assert (branches(repo), repo.leftovers()) == (["main"], [])
    assert [each["experiments"] for each in world.json("finalize", "app", "--base", mine)] == [[2]]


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
