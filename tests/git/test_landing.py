"""The user's own work, whatever they or the agent do while a winner is on its way."""

import os
import subprocess

import pytest
from harness.world import SAMPLE, until_released, verdicts

WIN = "echo 90 > value.txt"


def during_the_edit(world, action, script=WIN):
    """Run one experiment, and do `action` while the agent is at work."""
    world.always(f"{script}; {until_released()}")
    run = world.spawn("run", "app", "-n", 1)
    world.wait_at()
    action()
    world.release()
    assert run.wait() == 0, run.communicate()
    return world.rows()[-1]


def users_work(repo):
    return [
        repo.git(*command) for command in (["diff"], ["diff", "--cached"], ["stash", "list"], ["status", "--short"])
    ]


def test_unrelated_edits_staged_files_and_the_stash_are_untouched(world):
    repo = world.app({"a.txt": "a"})
    repo.write({"a.txt": "stashed"})
    repo.git("stash")
    repo.write({"notes.txt": "staged", "scratch.txt": "untracked"})
    repo.git("add", "notes.txt")
    repo.write({"notes.txt": "edited again", "check.sh": "exit 1"})
    before = users_work(repo)
    assert verdicts(world.run(WIN)) == [("keep", "improved")]
    assert (users_work(repo), repo.read("value.txt")) == (before, "90\n")


def test_with_another_branch_checked_out_only_ours_moves(world):
    repo = world.app()
    repo.git("switch", "-c", "feature")
    repo.write({"value.txt": "mine"})
    repo.git("config", "receive.denyCurrentBranch", "updateInstead")
    repo.git("config", "push.pushOption", "ci.skip")
    world.run(WIN)
    assert (repo.git("show", "main:value.txt"), repo.subjects("feature"), repo.read("value.txt")) == (
        "90",
        ["first"],
        "mine",
    )


def edit_same_file(repo):
    repo.git("config", "merge.autoStash", "true")
    repo.write({"value.txt": "mine"})
    return lambda: repo.git("checkout", "value.txt")


def delete_same_file(repo):
    (repo.path / "value.txt").unlink()
    return lambda: repo.git("checkout", "value.txt")


def ignored_file_in_the_way(repo):
    repo.write({"new.txt": "mine", ".gitignore": "new.txt"})
    return (repo.path / "new.txt").unlink


def rebase(repo):
    repo.git("-c", "sequence.editor=sed -i s/^pick/edit/", "rebase", "-i", "HEAD^")
    return lambda: repo.git("rebase", "--abort")


def merge(repo):
    side = repo.git("commit-tree", "-p", "HEAD^", "-m", "side", "HEAD^^{tree}")
    repo.git("merge", "--no-commit", "--no-ff", side)
    return lambda: repo.git("merge", "--abort")


def bisect(repo):
    repo.git("bisect", "start", "HEAD", "HEAD^^")
    return lambda: repo.git("bisect", "reset")


def lock(repo):
    (repo.path / ".git/index.lock").touch()
    return (repo.path / ".git/index.lock").unlink


@pytest.mark.parametrize(
    "obstruct", [edit_same_file, delete_same_file, ignored_file_in_the_way, rebase, merge, bisect, lock]
)
@pytest.mark.slow
def test_a_winner_is_held_while_landing_is_unsafe_and_lands_later(world, obstruct):
    repo = world.app()
    repo.commit({"notes.txt": "2"})
    tip = repo.commit({"notes.txt": "3"})
    undo, before = [], []

    def act():
        undo.append(obstruct(repo))
        before.extend(users_work(repo))

    row = during_the_edit(world, act, f"{WIN}; echo theirs > new.txt")
    assert (row["status"], repo.tip(), users_work(repo)) == ("held", tip, before)
    assert not (repo.path / "new.txt").exists() or repo.read("new.txt") == "mine"
    assert row["detail"] in world.cli("status").stdout

    undo[0]()
    world.run("true")
    assert (repo.tip(), repo.read("value.txt"), repo.leftovers()) == (row["commit"], "90\n", [])
    assert [(each["id"], each["status"]) for each in world.rows("resolution")] == [(1, "keep")]
    assert world.status()["kept"] == 1


@pytest.mark.slow
def test_after_a_commit_of_the_users_the_candidate_is_measured_on_top_of_it(world):
    repo = world.app({"bench.sh": 'echo "METRIC score=$(($(cat value.txt) + $(cat extra.txt)))"', "extra.txt": "0"})
    row = during_the_edit(world, lambda: repo.commit({"extra.txt": "1000"}))
    assert (row["status"], row["metric"]["before"], row["metric"]["after"]) == ("keep", 1100, 1090)
    assert (row["commit"], row["base"]) == (repo.tip(), repo.tip("main^"))
    world.cli("audit")


@pytest.mark.slow
def test_a_commit_that_the_user_dropped_does_not_come_back(world):
    repo = world.app()
    repo.commit({"secret.txt": "oops"}, "leak")
    row = during_the_edit(world, lambda: repo.git("reset", "--hard", "HEAD^"))
    assert (row["status"], repo.subjects()[1:]) == ("keep", ["first"])
    assert not (repo.path / "secret.txt").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("files", "reason"), [({"value.txt": "95\n"}, "conflict"), ({"bench.sh": "echo score=1"}, "not_better")]
)
def test_a_winner_that_no_longer_wins_is_dropped(world, files, reason):
    repo = world.app()
    row = during_the_edit(world, lambda: repo.commit(files))
    assert (row["status"], row["reason"], repo.subjects(), repo.leftovers()) == (
        "discard",
        reason,
        ["user's work", "first"],
        [],
    )
    world.cli("audit")


@pytest.mark.slow
def test_a_branch_that_keeps_moving_gets_two_rebases_and_then_the_winner_is_held(world):
    repo = world.repo(
        files=SAMPLE | {"check.sh": 'if [ -e mark ]; then git -C "$HOME/app" commit -q --allow-empty -m busy; fi'}
    )
    world.configure(world.project(repo), sandbox=False)
    (row,) = world.run(f"{WIN}; touch mark")
    assert (row["status"], len(world.rows("landing")), repo.subjects()) == ("held", 3, ["busy"] * 3 + ["first"])


@pytest.mark.parametrize("sandbox", ["auto", False])
@pytest.mark.slow
def test_whatever_the_agent_does_with_git_the_candidate_is_the_difference(world, sandbox):
    repo = world.repo()
    repo.git("switch", "-c", "feature")
    repo.write({"notes.txt": "the user's edit"})
    world.configure(world.project(repo), sandbox=sandbox)
    rows = world.run(
        "set -e; echo 95 > value.txt; git commit -qam one; echo 90 > value.txt; git commit -qam two",
        "set -e; git checkout -qB main; echo x > notes.txt; git stash -q; git tag v1; echo 80 > value.txt",
        "echo 70 > value.txt; rm .git; git reset --hard; git add -A; git commit -qm x; true",
    )
    assert verdicts(rows) == [("keep", "improved")] * 3
    assert repo.subjects() == ["experiment: change value.txt"] * 3 + ["first"]
    assert repo.git("for-each-ref", "--format=%(refname)").split() == ["refs/heads/feature", "refs/heads/main"]
    assert (repo.git("status", "--short"), repo.subjects("feature"), repo.leftovers()) == ("M notes.txt", ["first"], [])


def test_what_is_copied_linked_or_set_up_is_never_committed(world):
    check = "[ -s .env ] && [ -s node_modules/dep ] && [ -s build/made ] && date +%N > report.txt"
    repo = world.app(
        {"check.sh": check, ".gitignore": "node_modules/\n"},
        copy=".env",
        link="node_modules",
        setup="mkdir build; echo 1 > build/made",
    )
    repo.write({".env": "KEY=mine", "node_modules/dep": "dep"})
    (row,) = world.run(
        f"{WIN}; echo KEY=theirs > .env; sh check.sh; mkdir __pycache__; touch __pycache__/a.pyc; git add -Af"
    )
    assert (row["status"], row["files"]) == ("keep", ["value.txt"])
    assert (repo.read(".env"), repo.read("node_modules/dep")) == ("KEY=mine", "dep")


@pytest.mark.slow
def test_the_users_own_worktrees_stay(world):
    repo = world.app()
    repo.git("worktree", "add", "-b", "mine", ".worktrees/exp-0001-app")
    repo.git("worktree", "add", "--detach", str(world.home / "on-a-disk"))
    (world.home / "on-a-disk").rename(world.home / "unplugged")
    before = repo.git("worktree", "list").splitlines()[1:]
    world.run(WIN)
    world.cli("stop")
    assert repo.git("worktree", "list").splitlines()[1:] == before
    assert (repo.path / ".worktrees/exp-0001-app/value.txt").exists()


def test_the_branch_may_be_checked_out_in_another_worktree(world):
    repo = world.app()
    repo.git("switch", "-c", "feature")
    repo.git("worktree", "add", str(world.home / "main"), "main")
    world.run(WIN)
    assert ((world.home / "main/value.txt").read_text(), repo.read("value.txt")) == ("90\n", "100\n")


@pytest.mark.parametrize("branch", ["main", "other"])
def test_hooks_and_signing_are_not_run(world, branch):
    repo = world.app()
    repo.git("checkout", "-qB", branch)
    for hook in (
        "pre-commit",
        "post-checkout",
        "post-merge",
        "pre-push",
        "pre-receive",
        "reference-transaction",
        "gpg",
    ):
        repo.write({f".git/hooks/{hook}": f'#!/bin/sh\ntouch "$SHARED/{hook}"; exit 1\n'})
        (repo.path / ".git/hooks" / hook).chmod(0o755)
    for key, value in {
        "commit.gpgsign": "true",
        "gpg.program": f"{repo.path}/.git/hooks/gpg",
        "merge.ff": "false",
    }.items():
        repo.git("config", key, value)
    assert verdicts(world.run(WIN)) == [("keep", "improved")]
    assert list(world.shared.iterdir()) == []


@pytest.mark.slow
def test_a_winner_stays_held_while_the_users_commit_fails_the_checks(world):
    repo = world.app()
    world.always(f"{WIN}; {until_released()}")
    run = world.spawn("run", "app", "-n", 1)
    world.wait_at()
    repo.commit({"broken": ""})
    world.release()
    assert "baseline fails" in run.communicate()[1]
    assert (verdicts(world.rows()), world.status()["state"]) == ([("held", "improved")], "blocked")

    repo.git("revert", "--no-edit", "HEAD")
    world.run("true")
    assert (repo.read("value.txt"), repo.leftovers()) == ("90\n", [])


def test_what_the_set_up_or_a_benchmark_rewrites_is_never_committed(world):
    files = {
        "app.conf": "",
        "results.csv": "",
        ".gitignore": ".env\nlocal.conf\n",
        "check.sh": "date +%N > results.csv",
    }
    repo = world.app(files | {"prepare.sh": "cp .env app.conf; cp .env local.conf"}, copy=".env", setup="sh prepare.sh")
    repo.write({".env": "password"})
    (row,) = world.run(f"{WIN}; sh check.sh; echo .env > .gitignore")
    assert (row["status"], row["files"], len(row["notes"])) == ("keep", [".gitignore", "value.txt"], 2)


@pytest.mark.slow
def test_a_commit_that_is_being_written_and_the_users_undo_point_are_safe(world):
    repo = world.app()
    undo_point = repo.commit({"notes.txt": "dropped"})
    repo.git("reset", "--hard", "HEAD^")
    editor = world.env | {"GIT_EDITOR": f"{until_released('editor')}; echo mine >"}
    commit = subprocess.Popen(["git", "-C", repo.path, "commit", "-q", "--allow-empty"], env=editor)
    world.wait_at("editor")
    assert "writing a commit" in world.run(WIN)[0]["detail"]
    world.release("editor")
    assert commit.wait() == 0
    world.run("true")
    assert (repo.subjects()[1:], repo.read("value.txt"), repo.tip("ORIG_HEAD")) == (
        ["mine", "first"],
        "90\n",
        undo_point,
    )


@pytest.mark.slow
def test_a_merge_that_the_user_undid_with_git_does_not_come_back(world):
    repo = world.app()
    world.run(WIN)
    repo.git("revert", "--no-edit", "HEAD")
    assert world.run(WIN)[0]["reason"] == "duplicate"


def test_worktrees_in_a_folder_of_the_users_are_ignored_and_their_files_are_not(world):
    repo = world.app({"work/mine.txt": "1"}, worktree_dir="work")
    repo.write({"work/new.txt": "2"})
    seen = []
    during_the_edit(world, lambda: seen.append(repo.git("status", "--short")))
    assert seen == ["?? work/new.txt"]


def test_what_the_user_stages_during_the_merge_is_refused_or_kept_but_never_lost(world):
    """Git runs a clean filter while it refreshes the index, which `git merge` does before it takes the index's lock."""
    repo = world.app({".gitattributes": "notes.txt filter=spy\n", "mine.txt": "old\n"})
    stage = 'env -u GIT_INDEX_FILE git add mine.txt; echo $? >> "$SHARED/staging"'
    repo.git("config", "filter.spy.clean", f'cat; case "$GIT_REFLOG_ACTION" in merge*) {stage};; esac')
    repo.write({"mine.txt": "new\n"})
    os.utime(repo.path / "notes.txt", (0, 0))
    assert verdicts(world.run(WIN)) == [("keep", "improved")]
    was_staged = "0" in (world.shared / "staging").read_text().split()
    assert repo.git("status", "--short") == ("M  mine.txt" if was_staged else "M mine.txt")
    assert repo.leftovers() == []
