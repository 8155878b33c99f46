"""`merge: branch`: winners land on a branch of ours, which follows the user's."""

import signal

import pytest
from harness.gits import KILL, intercept
from harness.parts import PARTS, lowers
from harness.team import WINS
from harness.world import verdicts, wait_for

KEPT = ("keep", "improved")


def outcomes(world):
    return verdicts(world.json("log"))


def two_winners(world):
    repo = world.app(PARTS, merge="branch")
    assert verdicts(world.run(lowers("a"), lowers("b"))) == [KEPT, KEPT]
    return repo


def test_winners_build_on_each_other_and_nothing_of_the_users_changes(world):
    repo = world.app(PARTS, merge="branch")
    repo.write({"a": "mine"})
    before = (repo.tip(), (repo.path / ".git/index").read_bytes())
    rows = world.run(lowers("a"), lowers("b"))

    assert [row["metric"]["after"] for row in rows] == [25, 20]
    assert repo.subjects(WINS) == ["experiment: lower b", "experiment: lower a", "first"]
    assert (repo.tip(), (repo.path / ".git/index").read_bytes()) == before
    assert (repo.read("a"), repo.read("b"), repo.leftovers()) == ("mine", "10\n", [])
    status = world.status()
    assert (status["kept"], status["on_own_branch"]) == (2, [1, 2])
    assert [need["command"] for need in status["needs"]] == ["autoresearchd finalize app"]


@pytest.mark.slow
def test_it_follows_and_sets_aside_what_conflicts_or_fails(world):
    repo = two_winners(world)
    world.run(lowers("c"))
    repo.commit({"a": "9\n", "check.sh": "grep -q 10 b\n"})
    world.plan("true", first=4)
    said = world.cli("run", "app", "-n", 1).stdout

    assert outcomes(world)[:3] == [("discard", "conflict"), ("discard", "checks_failed"), KEPT]
    assert "set aside, as it no longer applies to main" in said
    assert repo.subjects(WINS) == ["experiment: lower c", "user's work", "first"]
    assert "has set aside #1, #2" in world.cli("status").stdout
    assert (world.json("audit")["notes"], repo.leftovers()) == ([], [])

    world.cli("reject", "app", 1)
    assert world.status()["set_aside"] == [2]


@pytest.mark.slow
def test_no_winner_is_blamed_for_a_broken_main(world):
    repo = two_winners(world)
    repo.commit({"broken": ""})
    assert "The baseline fails" in world.cli("run", "app", "-n", 1, code=1).stderr
    assert outcomes(world) == [KEPT, KEPT]


@pytest.mark.slow
def test_a_commit_that_the_user_has_dropped_does_not_stay_on_it(world):
    repo = world.app(PARTS, merge="branch")
    repo.commit({"secret.txt": "oops"}, "leak")
    world.run(lowers("a"))
    repo.git("reset", "--hard", "HEAD^")
    world.run("true")
    assert repo.subjects(WINS) == ["experiment: lower a", "first"]


@pytest.mark.slow
def test_while_it_is_checked_out_it_does_not_move(world):
    repo = two_winners(world)
    repo.git("switch", WINS)
    tip = repo.tip(WINS)
    (row,) = world.run(lowers("c"))
    assert (row["status"], "checked out in ~/app" in row["detail"]) == ("held", True)
    assert "but stays on" in world.cli("reject", "app", 1).stdout
    assert (repo.tip(WINS), repo.read("c"), repo.git("status", "--short")) == (tip, "10\n", "")

    repo.git("switch", "main")
    world.run("true")
    assert repo.subjects(WINS) == ["experiment: lower c", "experiment: lower b", "first"]


@pytest.mark.slow
def test_a_commit_of_the_users_on_it_is_never_dropped(world):
    repo = two_winners(world)
    repo.git("switch", WINS)
    repo.write({"notes.txt": "mine"})
    repo.git("commit", "--all", "--amend", "--no-edit")
    mine = repo.tip(WINS)
    repo.git("switch", "main")
    assert f"git branch -m {WINS} NAME" in world.cli("run", "app", "-n", 1, code=1).stderr
    assert repo.tip(WINS) == mine

    repo.git("branch", "-m", WINS, "mine")
    world.run("true")
    assert repo.subjects(WINS) == ["experiment: lower b", "experiment: lower a", "first"]


@pytest.mark.slow
def test_it_is_made_again_from_the_saved_patches(world):
    repo = two_winners(world)
    repo.git("branch", "-D", WINS)
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "--prune=now")
    world.run("true")
    assert repo.subjects(WINS) == ["experiment: lower b", "experiment: lower a", "first"]
    assert world.json("audit")["notes"] == []


@pytest.mark.slow
def test_a_winner_that_was_set_aside_counts_once_it_arrives_after_all(world):
    repo = two_winners(world)
    first = world.rows()[0]["commit"]
    repo.commit({"a": "11\n"})
    world.run("true")
    repo.git("cherry-pick", first, check=False)
    repo.write({"a": "6\n"})
    repo.git("-c", "core.editor=true", "commit", "--all")

    status = world.status()
    assert (status["kept"], status["on_own_branch"], status["set_aside"]) == (2, [2], [])
    assert "never changes" in world.cli("revert", "app", 1, code=1).stderr
    world.cli("audit")


@pytest.mark.slow
def test_a_squash_that_comes_while_it_follows_is_counted_whole_at_the_next_look(world):
    repo = world.app(PARTS, merge="branch")
    world.run(lowers("a"), lowers("a", 1))
    repo.commit({"notes.txt": "more\n"})
    intercept(world, "*--batch-check*", 'echo 1 > "$HOME/app/a"; $real -C "$HOME/app" commit -qam "Speed up"')
    world.run("true")
    assert (world.status()["kept"], world.status()["set_aside"]) == (2, [])


@pytest.mark.slow
def test_a_kill_between_the_log_and_the_move_is_finished_by_the_next_start(world):
    repo = two_winners(world)
    repo.commit({"notes.txt": "more\n"})
    intercept(world, "*--force-with-lease*", f"{KILL}; exit 1")
    world.run("true", code=-signal.SIGKILL)
    world.cli("stop")
    assert repo.subjects(WINS) == ["experiment: lower b", "experiment: lower a", "user's work", "first"]
    assert (world.json("audit")["notes"], repo.leftovers()) == ([], [])


@pytest.mark.slow
def test_the_daemon_follows_while_done_and_catches_up_while_paused(world):
    repo = world.app(PARTS, merge="branch", stop={"experiments": 2})
    world.plan(lowers("a"), lowers("b"))
    world.cli("start")
    wait_for(lambda: world.status()["state"] == "done")
    repo.git("cherry-pick", repo.tip(WINS))
    wait_for(lambda: repo.subjects(WINS) == ["experiment: lower a", "experiment: lower b", "first"])

    world.cli("pause", "app")
    repo.git("merge", "--ff-only", WINS)
    wait_for(lambda: world.status()["on_own_branch"] == [])


@pytest.mark.parametrize(
    ("author", "has_remote", "is_proposed"), [("other", True, True), ("user", True, False), ("other", False, False)]
)
def test_init_proposes_it_where_others_share_the_branch(world, author, has_remote, is_proposed):
    repo = world.repo()
    repo.git("commit", "--allow-empty", "-m", "more", f"--author={author} <{author}@elsewhere>")
    if has_remote:
        repo.git("update-ref", "refs/remotes/origin/main", "main")
    said = world.cli("init", repo.path, "--yes", "--benchmark", "sh check.sh", "--no-verify-isolation").stdout
    assert ("merge: branch" in world.config_file.read_text(), WINS in said) == (is_proposed, is_proposed)
