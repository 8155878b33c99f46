"""Moving a branch forward without harming whoever is using it."""

from collections.abc import Callable
from dataclasses import dataclass

from autoresearchd.base import paths, signals
from autoresearchd.base.text import one_line
from autoresearchd.git import activity, overwriting, tears
from autoresearchd.git.command import Git, GitError
from autoresearchd.git.repository import Repository
from autoresearchd.git.tears import Tear

_PATIENCE_SECONDS = 2
_NOT_BEGUN = 75  # The alias below exits with this if it has touched nothing.

# `git merge` reads the index well before it locks it, and would undo a `git add` that came in between. This alias takes
# the lock first, and lets the merge work on the locked copy, as `git commit` does for its hooks. As one detached
# process, it gives the lock back even if we are killed. The copy keeps its time, by which git spots recent edits.
# Each flag overrides a default or a setting that would lose the user's files or leave conflicts in them.
# ORIG_HEAD is put back, as it is the user's way back from their last reset or rebase.
_MERGE = f"""alias.autoresearchd-merge=!merge() {{
  [ "$(git rev-parse HEAD --symbolic-full-name HEAD)" = "$base
$ref" ] || {{ echo the checkout has just changed >&2; return {_NOT_BEGUN}; }}
  undo=$(git rev-parse -q --verify ORIG_HEAD)
  git merge --ff-only --no-overwrite-ignore --no-autostash --no-squash --no-stat -q "$commit"
  code=$?
  [ -z "$undo" ] || git update-ref ORIG_HEAD "$undo" "$base" 2>/dev/null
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

_RECEIVER = (
    "git -c core.hooksPath=/dev/null -c receive.denyCurrentBranch=refuse -c receive.denyNonFastForwards=false "
    "-c receive.autogc=false receive-pack"
)


@dataclass(frozen=True)
class Obstacle:
    """Why a commit cannot land now."""

    detail: str
    has_branch_moved: bool = False


def land(
    repository: Repository, branch: str, base: str, commit: str, on_tear: Callable[[Tear], None]
) -> Obstacle | None:
    """Move `branch` from `base` to its child `commit`. Returns None, or why that cannot be done now."""
    with signals.deferred():
        try:
            obstacle = _advance(repository, branch, base, commit, on_tear)
        except GitError as error:
            obstacle = _refusal(error)
        if repository.contains(branch, commit):
            return None
        return _failure(repository, branch, base, obstacle or "the branch did not move")


def move_unused(
    repository: Repository, branch: str, old: str, new: str, on_tear: Callable[[Tear], None]
) -> Obstacle | None:
    """Move a branch of ours to any commit, unless it is checked out. `old` is empty if it does not exist yet."""
    if obstacle := activity.wait_for_commands(repository, branch, _PATIENCE_SECONDS) or in_use(repository, branch):
        return Obstacle(obstacle)
    try:
        with signals.deferred():
            _move_ref(tears.Move.of(repository, branch, old, new), on_tear)
    except GitError as error:
        return _failure(repository, branch, old, _refusal(error))
    return None


def in_use(repository: Repository, branch: str) -> str | None:
    """Say so if the user has a branch of ours checked out."""
    checkouts = activity.checkouts_of(repository, branch)
    if not checkouts:
        return None
    return f"you have {branch} checked out in {paths.shorten(checkouts[0])}; switch to another branch"


def _failure(repository: Repository, branch: str, base: str, obstacle: str) -> Obstacle:
    if (repository.find_tip(branch) or "") != base:
        return Obstacle("the branch has moved", has_branch_moved=True)
    return Obstacle(obstacle)


def _advance(
    repository: Repository, branch: str, base: str, commit: str, on_tear: Callable[[Tear], None]
) -> str | None:
    """Merge where the branch is checked out, or else move only the ref. Returns what prevented it, if anything."""
    if obstacle := activity.wait_for_commands(repository, branch, _PATIENCE_SECONDS):
        return obstacle
    checkouts = activity.checkouts_of(repository, branch)
    if len(checkouts) > 1:
        return f"{branch} is checked out in {len(checkouts)} places"
    move = tears.Move.of(repository, branch, base, commit)
    if checkouts:
        return _advance_checkout(Git(checkouts[0]), move, on_tear)
    _move_ref(move, on_tear)
    return None


def _move_ref(move: tears.Move, on_tear: Callable[[Tear], None]) -> None:
    _push_to_self(move)
    if move.files and (tear := tears.after_move(move, [])):
        on_tear(tear)


def _advance_checkout(git: Git, move: tears.Move, on_tear: Callable[[Tear], None]) -> str | None:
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
    if not edited and (obstacle := overwriting.hidden_content(git, move)):
        return obstacle
    if obstacle := overwriting.lack_of_room(git, move):
        return obstacle
    # Once more, at the last moment: a stash that overlaps the merge takes in some of it.
    if obstacle := activity.wait_for_commands(move.repository, move.branch, seconds=0):
        return obstacle
    if edited:  # The files were the winner's before we came, so we cannot tear them.
        _merge(git, move)
    else:
        _merge_and_look(git, move, on_tear)
    return None


def _merge_and_look(git: Git, move: tears.Move, on_tear: Callable[[Tear], None]) -> None:
    try:
        _merge(git, move)
    except GitError as error:
        if error.code != _NOT_BEGUN and (tear := tears.after_breaking_off(move, git.folder)):
            on_tear(tear)
        raise
    tear = tears.after_move(move, [git.folder])
    if not tear and move.repository.find_tip(move.branch) == move.base:
        tear = tears.on_other_branch(move, git.folder)
    if tear:
        on_tear(tear)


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
