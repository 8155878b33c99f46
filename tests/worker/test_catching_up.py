"""What the user does to winners with git, and what the log then says."""

import pytest
from harness.parts import PARTS, lowers
from harness.team import WINS
from harness.world import verdicts


def total(world):
    metric = world.json("report", "app")["projects"][0]["total"]["metric"]
    return metric["before"], metric["after"]


def bring_over(repo, how, top):
    """Bring the two commits that end in `top` to main."""
    if how == "merge":
        repo.git("merge", "--no-edit", top)
    elif how == "cherry-pick":
        repo.git("cherry-pick", f"{top}~2..{top}")
    else:
        repo.git("merge", "--squash", top)
        repo.write({"c": "7\n"})  # The user's own gain, which is not ours to count.
        message = ["--no-edit"] if how == "squash" else ["-m", "Make it faster"]
        repo.git("commit", "--all", *message)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("merge", "how"),
    [("branch", "merge"), ("branch", "cherry-pick"), ("branch", "squash"), ("review", "reworded squash")],
)
def test_winners_that_arrive_count_as_landed_in_the_total_too(world, merge, how):
    repo = world.app(PARTS, merge=merge)
    _, second = world.run(lowers("a"), lowers("a", 1))
    repo.commit({"notes.txt": "more\n"})
    bring_over(repo, how, second["commit"])
    repo.commit({"a": "2\n"})  # Later work on the same line.

    status = world.status()
    assert (status["kept"], status["held"], status["on_own_branch"]) == (2, [], [])
    assert [row["branch"] for row in world.json("log")] == ["main", "main"]
    assert total(world) == (30, 21)
    world.cli("audit")
    if merge == "branch":
        world.run("true")
        assert repo.tip(WINS) == repo.tip()


@pytest.mark.slow
def test_a_merged_winner_that_comes_back_squashed_stays_in_the_total_and_can_be_reverted_alone(world):
    repo = world.app(PARTS)
    world.run(lowers("a"), lowers("b"))
    repo.git("reset", "--soft", "HEAD~2")
    repo.commit({"notes.txt": "mine\n"}, "Speed up")
    assert (world.status()["kept"], total(world)) == (2, (30, 20))

    world.cli("revert", "app", 1)
    assert (repo.read("a"), repo.read("b"), repo.read("notes.txt")) == ("10\n", "5\n", "mine\n")
    assert (world.status()["kept"], total(world)) == (1, (30, 25))


def test_a_winner_is_found_after_a_rebase_and_a_gc(world):
    repo = world.app(PARTS)
    world.run(lowers("a"))
    repo.git("switch", "-c", "upstream", "HEAD^")
    repo.commit({"notes.txt": "theirs\n"})
    repo.git("rebase", "upstream", "main")
    (repo.path / ".git/ORIG_HEAD").unlink()
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "--prune=now")
    copy = repo.tip()

    world.cli("revert", "app", 1)
    assert (repo.read("a"), copy in repo.git("log", "-1", "--format=%b")) == ("10\n", True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("off", "back"), [("reset --hard HEAD^", "reset --hard ORIG_HEAD"), ("revert HEAD", "revert HEAD")]
)
def test_a_winner_that_is_taken_off_is_not_counted_until_it_is_back(world, off, back):
    repo = world.app(PARTS)
    world.run(lowers("a"), lowers("b"))
    repo.git("-c", "core.editor=true", *off.split())
    status = world.status()
    assert (status["kept"], [win["id"] for win in status["wins"]]) == (1, [1])
    assert status["gain"] == pytest.approx(5 / 30)
    assert verdicts(world.json("log"))[1] == ("reverted", "improved")

    repo.git("-c", "core.editor=true", *back.split())
    status = world.status()
    assert (status["kept"], status["gain"]) == (2, pytest.approx(10 / 30))
    assert world.json("audit")["notes"] == []


@pytest.mark.slow
def test_a_reverted_merge_takes_its_winners_off(world):
    repo = world.app(PARTS, merge="branch")
    world.run(lowers("a"))
    repo.git("merge", "--no-ff", "--no-edit", WINS)
    assert world.status()["kept"] == 1
    repo.git("revert", "--no-edit", "-m", "1", "HEAD")
    assert world.status()["kept"] == 0


@pytest.mark.slow
def test_half_of_a_winner_is_not_the_winner(world):
    repo = world.app(PARTS, merge="branch")
    world.run(f"echo 5 > b; {lowers('a')}")
    repo.commit({"a": "5\n", "b": "10\n\n"})
    assert world.status()["on_own_branch"] == [1]


@pytest.mark.slow
def test_a_rejected_winner_is_not_found_inside_a_later_one(world):
    repo = world.app(PARTS, merge="branch")
    world.run(lowers("a"))
    world.cli("reject", "app", 1)
    world.run(f"echo 5 > a; {lowers('b')}")
    repo.git("merge", "--ff-only", WINS)
    assert (world.status()["kept"], world.json("log")[0]["status"]) == (1, "rejected")


@pytest.mark.slow
def test_a_winner_that_review_dropped_from_its_pull_request_has_not_landed(world):
    repo = world.app(PARTS, merge="branch")
    world.run(lowers("a"), lowers("a", 1))
    repo.git("merge", "--squash", WINS)
    repo.write({"a": "5\n"})
    repo.git("commit", "--all", "--no-edit")
    assert world.status()["on_own_branch"] == [2]


@pytest.mark.slow
@pytest.mark.parametrize("message", ['Revert "Speed up" (#12)', "Undo\n\nThis reverts commit {short} (lower a)."])
def test_a_revert_need_not_have_gits_usual_message(world, message):
    repo = world.app(PARTS)
    world.run(lowers("a"), lowers("b"))
    repo.commit({"a": "10\n"}, message.format(short=repo.tip("HEAD^")[:8]))
    assert [win["id"] for win in world.status()["wins"]] == [2]


@pytest.mark.slow
def test_what_our_commands_took_back_counts_if_it_reaches_the_branch_after_all(world):
    repo = world.app(PARTS, merge="review")
    (row,) = world.run(lowers("a"))
    world.cli("reject", "app", 1)
    repo.git("cherry-pick", row["commit"])
    assert world.status()["kept"] == 1
    world.cli("revert", "app", 1)
    assert world.status()["kept"] == 0
    repo.git("reset", "--hard", "HEAD^")
    assert world.status()["kept"] == 1


@pytest.mark.slow
@pytest.mark.parametrize("how", ["merge", "squash"])
def test_winners_go_back_to_our_branch_when_the_user_undoes_their_merge(world, how):
    repo = world.app(PARTS, merge="branch")
    world.run(lowers("a"), lowers("a", 1))
    before = repo.tip()
    bring_over(repo, how, WINS)
    world.run("true")
    repo.git("reset", "--hard", before)

    assert (world.status()["on_own_branch"], total(world)) == ([1, 2], (30, 21))
    world.run("true")
    assert repo.subjects(WINS) == ["experiment: lower a", "experiment: lower a", "first"]
    assert (repo.git("show", f"{WINS}:c"), world.json("audit")["notes"]) == ("10", [])


def test_a_winner_is_found_on_a_branch_that_was_renamed(world):
    repo = world.app(PARTS, merge="branch")
    world.run(lowers("a"))
    repo.git("branch", "-m", "trunk")
    repo.git("merge", "--ff-only", WINS)
    assert world.status()["on_own_branch"] == []
