"""Moving a branch forward without harming whoever is using it."""

from dataclasses import dataclass

from autoresearchd.base import paths, signals
from autoresearchd.base.text import listing, one_line
from autoresearchd.git import activity, tears
from autoresearchd.git.command import Git, GitError
from autoresearchd.git.repository import Repository

_PATIENCE_SECONDS = 2
_NOT_BEGUN = 75  # The alias below exits with this if it has touched nothing.

# `git merge` reads the index well before it locks it, and would undo a `git add` that came in between. This alias takes
# the lock first, and lets the merge work on the locked copy, as `git commit` does for its hooks. As one detached
# process, it gives the lock back even if we are killed. The copy keeps its time, by which git spots recent edits.
# Each flag overrides a default or a setting that would lose the user's files or leave conflicts in them.
# ORIG_HEAD is put back, as it is the user's way back from their last reset or rebase. `git switch -c` needs no lock, so
# the merge may have moved a new branch of theirs, which is put back too.
_MERGE = f"""alias.autoresearchd-merge=!merge() {{
  [ "$(git rev-parse HEAD --symbolic-full-name HEAD)" = "$base
$ref" ] || {{ echo the checkout has just changed >&2; return {_NOT_BEGUN}; }}
  undo=$(git rev-parse -q --verify ORIG_HEAD)
  git merge --ff-only --no-overwrite-ignore --no-autostash --no-squash --no-stat -q "$commit"
  code=$?
  [ -z "$undo" ] || git update-ref ORIG_HEAD "$undo" "$base" 2>/dev/null
  [ $code != 0 ] || [ "$(git rev-parse "$ref")" != "$base" ] ||
    git update-ref -m "autoresearchd: landed on the wrong branch" HEAD "$base" "$commit" 2>/dev/null
  return $code
}}
locked() {{
  PATH=$PATH:/usr/bin:/bin ref=$1 base=$2 commit=$3
  index=$(git rev-parse --path-format=absolute --git-path index) || exit {_NOT_BEGUN}
  trap : TERM
  (set -C; : > "$index.lock") || exit {_NOT_BEGUN}
  cp -p "$index" "$index.lock" && rm -f "$index.lock.lock" || {{ rm -f "$index.lock"; exit {_NOT_BEGUN}; }}
  export GIT_INDEX_FILE="$index.lock"
  merge
  code=$?
  mv -f "$index.lock" "$index" && exit $code
}}; locked"""

_RECEIVER = "git -c core.hooksPath=/dev/null -c receive.denyCurrentBranch=refuse -c receive.autogc=false receive-pack"


@dataclass(frozen=True)
class Obstacle:
    """Why a commit cannot land now."""

    detail: str
    has_branch_moved: bool = False


def land(repository: Repository, branch: str, base: str, commit: str) -> Obstacle | None:
    """Move `branch` from `base` to its child `commit`. Returns None, or why that cannot be done now."""
    with signals.deferred():
        try:
            obstacle = _advance(repository, branch, base, commit)
        except GitError as error:
            obstacle = _refusal(error)
        if repository.contains(branch, commit):
            return None
        if repository.find_tip(branch) != base:
            return Obstacle("the branch has moved", has_branch_moved=True)
        return Obstacle(obstacle or "the branch did not move")


def _advance(repository: Repository, branch: str, base: str, commit: str) -> str | None:
    """Merge where the branch is checked out, or else move only the ref. Returns what prevented it, if anything."""
    files = repository.git.fields("diff-tree", "-r", "-z", "--name-only", "--no-renames", base, commit)
    if obstacle := activity.wait_for_commands(repository, branch, _PATIENCE_SECONDS):
        return obstacle
    checkouts = activity.checkouts_of(repository, branch)
    if len(checkouts) > 1:
        return f"{branch} is checked out in {len(checkouts)} places"
    move = tears.Move(repository, branch, base, commit, files)
    if checkouts:
        return _advance_checkout(Git(checkouts[0]), move)
    _push_to_self(move)
    tears.repair(move, [])
    return None


def _advance_checkout(git: Git, move: tears.Move) -> str | None:
    where = paths.shorten(git.folder)
    if not git.folder.is_dir():
        return f"{move.branch} is checked out in {where}, which is gone; run `git worktree prune`"
    if obstacle := activity.unfinished(git, move.repository, move.branch):
        return obstacle
    edited = activity.changed(git, move.files)  # Left to itself, git would bring back a file that the user has deleted.
    # If they are just the winner's, a power cut came between the files and the branch, or the user has tried it out.
    if edited and not _has_files_of(git, move.commit, move.files):
        return f"you have uncommitted changes to {one_line(edited[0])} in {where}"
    if ignored := activity.in_the_way(git, move.files):
        return f"{one_line(ignored[0])}, which git ignores, is in the way in {where}; move or delete it"
    # Once more, at the last moment: a stash that overlaps the merge takes in some of it, and cannot be repaired.
    if obstacle := activity.wait_for_commands(move.repository, move.branch, seconds=0):
        return obstacle
    if edited:  # The files were the winner's before we came, so they are not ours to put back.
        _merge(git, move)
        return None
    return _merge_and_repair(git, move)


def _merge_and_repair(git: Git, move: tears.Move) -> str | None:
    try:
        _merge(git, move)
    except GitError as error:
        if error.code == _NOT_BEGUN:
            raise
        tears.repair(move, [git.folder], broke_off=True)
        return _refusal(error) + _advice_on_leftovers(git, move)
    tears.repair(move, [git.folder])
    return None


def _merge(git: Git, move: tears.Move) -> None:
    git("-c", _MERGE, "autoresearchd-merge", f"refs/heads/{move.branch}", move.base, move.commit)


def _push_to_self(move: tears.Move) -> None:
    """Move the ref. Unlike update-ref, a push refuses a branch that is checked out, rebased or bisected anywhere."""
    ref = f"refs/heads/{move.branch}"
    git = Git(move.repository.root, ("-c", "protocol.file.allow=always", "-c", "push.pushOption="))
    git(
        "push",
        "--quiet",
        "--no-verify",
        "--no-follow-tags",
        "--recurse-submodules=no",
        f"--receive-pack={_RECEIVER}",
        f"--force-with-lease={ref}:{move.base}",
        ".",
        f"{move.commit}:{ref}",
    )


def _has_files_of(git: Git, commit: str, files: list[str]) -> bool:
    """Whether these files, and their staged versions, are exactly as in the commit."""
    # Not `git diff`, which would write the user's index.
    if git("diff-index", "--cached", "--name-only", commit, "--", *files):
        return False
    return not git("ls-files", "--modified", "--others", "--", *files)


def _refusal(error: GitError) -> str:
    message = error.message.replace("error: ", "").replace("fatal: ", "")
    return f"git refused: {one_line(message, 300)}"


def _advice_on_leftovers(git: Git, move: tears.Move) -> str:
    """Tell the user how to undo what a merge that broke off has left, if it left anything."""
    left = listing(activity.changed(git, move.files))
    if not left:
        return ""
    where = paths.shorten(git.folder)
    return f". Unless you have edited {left} in {where}, put that right with `git restore --staged --worktree`"
