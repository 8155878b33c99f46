"""A git command of the user's that overlaps a landing.

Git runs the `reference-transaction` hook as it moves a ref, and a smudge filter as it writes a file. They hold the
user's command at the point where it has read the branch and has yet to act.
"""

import signal
import subprocess

import pytest
from harness.gits import KILL, intercept
from harness.promises import broken_promises
from harness.world import says, until_released, verdicts, wait_for

WIN = "echo 90 > value.txt; echo new > new.txt"
MERGE, PUSH = "*--ff-only*", "*--force-with-lease*"
THEIRS = '$real -C "$HOME/app"'


def in_the_background(command):
    """Shell that starts a command of the user's, and goes on once that is held."""
    wait = 'until [ -e "$SHARED/at-go" ]; do sleep 0.05; done'
    return f'(BY_USER=1 {THEIRS} {command}; echo $? > "$SHARED/code") >/dev/null 2>&1 & {wait}'


def hold_after(repo, hook, condition="true"):
    repo.write({f".git/hooks/{hook}": f"#!/bin/sh\nif {condition}; then {until_released()}; fi\n"})
    (repo.path / ".git/hooks" / hook).chmod(0o755)


def away_from_main(repo):
    """On another branch, from which `git switch main` is held while it writes notes.txt."""
    repo.git("switch", "-c", "feature")
    repo.commit({"notes.txt": "feature"})
    repo.write({".git/info/attributes": "notes.txt filter=slow\n"})
    repo.git("config", "filter.slow.smudge", f'cat; if [ "$BY_USER" ]; then {until_released()}; fi')


def run_and_release_once_main_has_moved(world, repo):
    base = repo.tip()
    world.plan(WIN)
    run = world.spawn("run", "app", "-n", 1)
    wait_for(lambda: repo.tip() != base)
    world.release()
    assert run.wait() == 0, run.communicate()
    assert wait_for(lambda: (world.shared / "code").exists() and (world.shared / "code").read_text()) == "0\n"


def seen(repo):
    return repo.git("branch", "--show-current"), repo.read("value.txt"), repo.git("status", "--short")


def mend_as_told(world):
    """Run the command that `status` gives for a tear, which must then be over."""
    (need,) = tears(world)
    subprocess.run(["sh", "-ec", need["command"]], env=world.env, check=True)
    assert tears(world) == []


def tears(world):
    return [need for need in world.status()["needs"] if need["kind"] == "torn"]


@pytest.mark.slow
def test_a_new_branch_that_starts_before_the_landing_and_ends_after_it(world):
    repo = world.app()
    repo.write({"notes.txt": "mine"})
    hold_after(repo, "reference-transaction", '[ "$1" = committed ]')
    intercept(world, MERGE, in_the_background("switch -c feature"))
    run_and_release_once_main_has_moved(world, repo)
    assert seen(repo) == ("feature", "90\n", "A  new.txt\n M notes.txt\nM  value.txt")
    mend_as_told(world)
    assert (seen(repo), verdicts(world.rows())) == (("feature", "100\n", "M notes.txt"), [("keep", "improved")])


@pytest.mark.slow
def test_a_switch_to_the_branch_that_starts_before_the_landing_and_ends_after_it(world):
    repo = world.app()
    away_from_main(repo)
    intercept(world, PUSH, in_the_background("switch main"))
    run_and_release_once_main_has_moved(world, repo)
    mend_as_told(world)
    assert (seen(repo), repo.read("new.txt")) == (("main", "90\n", ""), "new\n")


@pytest.mark.slow
def test_a_winner_waits_for_a_long_switch_even_under_an_alias(world):
    repo = world.app()
    away_from_main(repo)
    repo.git("config", "alias.sw", "switch")
    command = ["git", "-C", repo.path, "-c", "advice.x=1", "sw", "-q", "main"]
    switch = subprocess.Popen(command, env=world.env | {"BY_USER": "1"})
    world.wait_at()
    (row,) = world.run(WIN)
    assert (row["status"], row["detail"]) == ("held", "you are running `git switch` in ~/app")
    world.release()
    assert switch.wait() == 0
    world.run("true")
    assert seen(repo) == ("main", "90\n", "")


@pytest.mark.parametrize(("branch", "command"), [("feature", "commit --allow-empty"), ("main", "stash list")])
def test_a_command_that_a_landing_cannot_upset_does_not_hold_it_up(world, branch, command):
    repo = world.app()
    repo.git("checkout", "-B", branch)
    repo.write({"notes.txt": "put aside"})
    repo.git("stash")
    waits = {"GIT_EDITOR": f"{until_released()}; echo mine >", "GIT_EXTERNAL_DIFF": f"{until_released()}; true"}
    more = ["-p", "--ext-diff"] if command == "stash list" else []
    theirs = subprocess.Popen(["git", *command.split(), *more], cwd=repo.path, env=world.env | waits)
    world.wait_at()
    assert verdicts(world.run(WIN)) == [("keep", "improved")]
    world.release()
    assert theirs.wait() == 0


@pytest.mark.slow
def test_a_switch_of_branch_just_before_the_merge(world):
    repo = world.app()
    intercept(world, MERGE, f"{THEIRS} switch -qc feature")
    world.run(f"echo 90 > value.txt; {says(cost_usd=0.25)}", "true")
    assert (repo.subjects("feature"), seen(repo)) == (["first"], ("feature", "100\n", ""))
    assert (repo.git("show", "main:value.txt"), broken_promises(world, repo)) == ("90", [])


@pytest.mark.slow
def test_a_switch_of_branch_in_the_middle_of_the_merge(world):
    repo = world.app()
    repo.write({".git/info/attributes": "value.txt filter=switch\n"})
    switch = "git branch feature; git symbolic-ref HEAD refs/heads/feature"
    repo.git("config", "filter.switch.smudge", f'cat; case "$GIT_REFLOG_ACTION" in merge*) {switch};; esac')
    world.run(WIN, "true")
    mend_as_told(world)
    assert (repo.subjects("feature"), seen(repo)) == (["first"], ("feature", "100\n", ""))
    assert repo.git("show", "main:value.txt") == "90"


@pytest.mark.slow
def test_a_commit_that_is_dropped_just_before_the_merge_does_not_come_back(world):
    repo = world.app()
    repo.commit({"secret.txt": "oops"}, "leak")
    intercept(world, MERGE, f"{THEIRS} reset -q --hard HEAD^")
    assert verdicts(world.run(WIN)) == [("keep", "improved")]
    assert (repo.subjects()[1:], seen(repo)) == (["first"], ("main", "90\n", ""))


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["--soft", "--mixed"])
def test_a_reset_that_undoes_the_landing_is_reported_and_it_lands_later(world, kind):
    repo = world.app()
    intercept(world, MERGE, after=f"{THEIRS} reset -q {kind} HEAD^")
    assert world.run(WIN)[0]["status"] == "held"
    mend_as_told(world)
    assert seen(repo) == ("main", "100\n", "")
    world.run("true")
    assert seen(repo) == ("main", "90\n", "")


# What is left by a `git switch -c` that read HEAD before the merge, and wrote it afterwards.
TORN = f"{THEIRS} branch feature HEAD^; {THEIRS} symbolic-ref HEAD refs/heads/feature"


@pytest.mark.slow
@pytest.mark.parametrize(
    "edit", ["echo mine > value.txt", "echo mine > value.txt; git add value.txt; echo 90 > value.txt"]
)
def test_a_file_that_the_user_has_written_or_staged_since_is_no_part_of_a_tear(world, edit):
    repo = world.app()
    intercept(world, MERGE, after=f'{TORN}; cd "$HOME/app"; {edit}')
    world.run(WIN)
    mend_as_told(world)
    assert "mine" in (repo.read("value.txt").strip(), repo.git("show", ":value.txt"))


@pytest.mark.slow
def test_once_the_user_has_edited_a_torn_file_the_command_is_no_longer_offered(world):
    repo = world.app()
    intercept(world, MERGE, after=TORN)
    world.run(WIN)
    assert "shows changes to new.txt, value.txt that may not be yours" in tears(world)[0]["detail"]
    repo.write({"value.txt": "mine"})
    assert tears(world) == []


@pytest.mark.parametrize("mine", ["data/mine.db", "old"])
def test_the_command_for_a_tear_spares_an_ignored_file_that_is_in_its_way(world, mine):
    repo = world.app({"data": "a file\n", "old/x": "x\n"})
    repo.write({".git/info/exclude": "*.db\n/old\n"})
    intercept(world, MERGE, after=f'{TORN}; echo mine > "$HOME/app/{mine}"')
    world.run(f"{WIN}; rm -r data old; mkdir data; echo x > data/x")
    mend_as_told(world)
    assert (repo.read(mine), repo.read("value.txt")) == ("mine\n", "100\n")


@pytest.mark.slow
def test_with_an_ignored_file_in_the_way_no_merge_is_begun(world):
    repo = world.app(merge="review")
    world.run(WIN)
    repo.write({".git/info/exclude": "new.txt\n", "new.txt": "mine"})
    intercept(world, MERGE)
    said = world.cli("accept", "app", "1", code=None)
    assert "new.txt, which git ignores, is in the way in ~/app" in said.stdout + said.stderr
    assert not (world.shared / "intercepted").exists()


@pytest.mark.slow
@pytest.mark.parametrize("when", ["before", "after"])
def test_work_that_a_soft_reset_has_taken_out_of_a_commit_is_no_tear(world, when):
    repo = world.app()
    first = repo.tip()
    repo.commit({"value.txt": "95\n", "mine.txt": "a day's work\n"})
    intercept(world, MERGE, **{when: f"{THEIRS} reset -q --soft {first}"})
    world.run("echo 90 > value.txt; echo more >> mine.txt")
    assert tears(world) == []
    assert "a day's work" in repo.read("mine.txt")
    assert "a day's work" in repo.git("show", ":mine.txt")


@pytest.mark.slow
def test_the_command_mends_every_kind_of_change(world):
    repo = world.app({"folder/a": "a\n", "file": "b\n", "gone": "c\n", "script": "d\n"}, max_files=20)
    intercept(world, MERGE, after=TORN)
    swap = "rm -r folder file gone; echo a > folder; mkdir file; echo b > file/b; chmod +x script"
    odd = "ln -s nowhere link; echo > ./-n; echo > 'café *'"
    assert verdicts(world.run(f"{WIN}; {swap}; {odd}")) == [("keep", "improved")]
    mend_as_told(world)
    assert seen(repo) == ("feature", "100\n", "")


@pytest.mark.slow
def test_a_tear_that_a_killed_worker_did_not_see_is_reported_by_the_next_start(world):
    repo = world.app()
    intercept(world, MERGE, after=f"{TORN}; {KILL}")
    world.run(WIN, code=-signal.SIGKILL)
    world.cli("stop")
    mend_as_told(world)
    assert seen(repo) == ("feature", "100\n", "")


@pytest.mark.slow
def test_what_the_user_undoes_after_a_kill_stays_undone(world):
    repo = world.app()
    intercept(world, MERGE, after=KILL)
    world.run(WIN, code=-signal.SIGKILL)
    repo.git("restore", "-s", "HEAD^", "value.txt")
    world.cli("stop")
    assert (seen(repo), world.status()["kept"]) == (("main", "100\n", "M value.txt"), 1)


@pytest.mark.slow
def test_a_file_that_is_saved_just_before_the_merge_is_no_tear(world):
    repo = world.app()
    intercept(world, MERGE, 'echo mine > "$HOME/app/value.txt"')
    assert world.run(WIN)[0]["status"] == "held"
    assert (repo.read("value.txt"), tears(world)) == ("mine\n", [])


@pytest.mark.slow
def test_a_merge_that_breaks_off_is_reported(world):
    repo = world.app({"a.txt": "a\n"})
    smudge = 'text=$(cat); case "$GIT_REFLOG_ACTION $text" in merge*90) exit 1;; esac; echo $text'
    repo.write({".git/info/attributes": "value.txt filter=fussy\n"})
    for key, value in {"smudge": smudge, "clean": "cat", "required": "true"}.items():
        repo.git("config", f"filter.fussy.{key}", value)
    (row,) = world.run("echo 90 > value.txt; echo b > a.txt")
    assert (row["status"], "Git broke off" in tears(world)[0]["detail"]) == ("held", True)
    repo.git("config", "filter.fussy.smudge", "cat")
    mend_as_told(world)
    world.cli("accept", "app", "1")
    assert seen(repo) == ("main", "90\n", "")


@pytest.mark.slow
@pytest.mark.parametrize(("call", "start", "end"), [(MERGE, "main", "trial"), (PUSH, "trial", "main")])
def test_a_landing_that_was_refused_changes_nothing(world, call, start, end):
    """The user is trying the winner out: as a branch, or as staged files that they carry to main."""
    repo = world.app(merge="review")
    (row,) = world.run(WIN)
    repo.git("branch", "trial", row["commit"] if call == MERGE else "main")
    repo.git("switch", start)
    if call == PUSH:
        repo.git("cherry-pick", "-n", row["commit"])
    trial = repo.tip("trial")
    intercept(world, call, f"{THEIRS} switch -q {end}")
    world.cli("accept", "app", "1", code=None)
    assert (seen(repo)[:2], repo.tip("trial")) == ((end, "90\n"), trial)


def test_picking_hunks_on_another_branch_does_not_hold_up_a_winner(world):
    repo = world.app()
    repo.git("switch", "-c", "feature")
    repo.write({"notes.txt": "mine\n"})
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["git", "checkout", "-p"], cwd=repo.path, env=world.env, **pipes) as theirs:
        assert verdicts(world.run(WIN)) == [("keep", "improved")]
        assert theirs.poll() is None
        theirs.communicate(b"q\n")


@pytest.mark.slow
def test_a_winner_that_the_user_is_trying_out_on_another_branch_stays_there(world):
    repo = world.app(merge="review")
    (row,) = world.run(WIN)
    repo.git("switch", "-c", "trial")
    repo.git("cherry-pick", "-n", row["commit"])
    world.cli("accept", "app", "1")
    assert (repo.tip(), seen(repo)) == (row["commit"], ("trial", "90\n", "A  new.txt\nM  value.txt"))


@pytest.mark.slow
def test_the_users_undo_point_survives_a_kill_during_the_merge(world):
    repo = world.app()
    undo_point = repo.commit({"notes.txt": "dropped"})
    repo.git("reset", "--hard", "HEAD^")
    intercept(world, MERGE, KILL)
    world.run(WIN, code=-signal.SIGKILL)
    world.cli("stop")
    assert (world.status()["kept"], repo.tip("ORIG_HEAD")) == (1, undo_point)
