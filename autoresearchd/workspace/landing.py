"""Moving a branch forward without harming whoever is using it."""

from contextlib import nullcontext

from autoresearchd.state import paths, signals
from autoresearchd.state.text import one_line
from autoresearchd.workspace import activity, mending
from autoresearchd.workspace.git import Git, GitError
from autoresearchd.workspace.repository import Repository

MOVED = "the branch has moved"

_PATIENCE = 2

# `git merge` reads the index well before it locks it, and would undo a `git add` that came in between. This alias takes
# the lock first, and lets the merge work on the locked copy, as `git commit` does for its hooks. As one detached
# process, it gives the lock back even if we are killed. The copy keeps its time, by which git spots recent edits.
# ORIG_HEAD is put back, as it is the user's way back from their last reset or rebase.
# Each flag overrides a default or a setting that would lose the user's files or leave conflicts in them.
_MERGE = """alias.autoresearchd-merge=!merge() {
  [ "$(git rev-parse HEAD --symbolic-full-name HEAD)" = "$2
$1" ] || { echo the checkout has just changed >&2; return 1; }
  undo=$(git rev-parse -q --verify ORIG_HEAD)
  git merge --ff-only --no-overwrite-ignore --no-autostash --no-squash --no-stat -q "$3"
  code=$?
  [ -z "$undo" ] || git update-ref ORIG_HEAD "$undo" "$2" 2>/dev/null
  return $code
}
locked() {
  PATH=$PATH:/usr/bin:/bin
  index=$(git rev-parse --path-format=absolute --git-path index) || exit
  trap : TERM
  (set -C; : > "$index.lock") || exit
  cp -p "$index" "$index.lock" && rm -f "$index.lock.lock" || { rm -f "$index.lock"; exit 1; }
  export GIT_INDEX_FILE="$index.lock"
  merge "$@"
  code=$?
  mv -f "$index.lock" "$index" && exit $code
}; locked"""


def land(repository: Repository, project: str, branch: str, base: str, commit: str) -> str | None:
    """Move `branch` from `base` to its child `commit`. Returns None, or why that cannot be done now."""
    with signals.deferred():
        try:
            obstacle = _advance(repository, project, branch, base, commit)
        except GitError as error:
            obstacle = "git refused: " + one_line(error.message.replace("error: ", "").replace("fatal: ", ""), 300)
        if repository.contains(branch, commit):
            return None
        return MOVED if repository.find_tip(branch) != base else obstacle or "the branch did not move"


def _advance(repository: Repository, project: str, branch: str, base: str, commit: str) -> str | None:
    files = repository.git.fields("diff-tree", "-r", "-z", "--name-only", "--no-renames", base, commit)
    if obstacle := activity.wait_for_commands(repository, branch, _PATIENCE):
        return obstacle
    checkouts = activity.checkouts_of(repository, branch)
    if len(checkouts) > 1:
        return f"{branch} is checked out in {len(checkouts)} places"
    ref, move = f"refs/heads/{branch}", mending.Move(branch, base, commit, files, list(map(str, checkouts)))
    if not checkouts:
        with mending.watched(repository, project, move):
            _push_to_self(repository, ref, base, commit)
        return None
    git = Git(checkouts[0])
    if not git.folder.is_dir():
        return f"{branch} is checked out in {paths.shorten(git.folder)}, which is gone; run `git worktree prune`"
    if obstacle := activity.unfinished(git, repository, branch):
        return obstacle
    theirs = mending.changed(git, files)  # Left to itself, git would bring back a file that the user has deleted.
    # If they are just the winner's, a power cut came between the files and the branch, or the user has tried it out.
    if theirs and not _holds(git, commit, files):
        return f"you have uncommitted changes to {one_line(theirs[0])} in {paths.shorten(git.folder)}"
    with nullcontext() if theirs else mending.watched(repository, project, move):
        git("-c", _MERGE, "autoresearchd-merge", ref, base, commit)
    return None


def _holds(git: Git, commit: str, files: list[str]) -> bool:
    """Are these files, and their staged versions, exactly as in the commit?"""
    # Not `git diff`, which would write the user's index.
    staged = git("diff-index", "--cached", "--name-only", commit, "--", *files)
    return not staged and not git("ls-files", "--modified", "--others", "--", *files)


def _push_to_self(repository: Repository, ref: str, base: str, commit: str) -> None:
    """Unlike update-ref, this refuses a branch that is checked out, or being rebased or bisected, anywhere."""
    receiver = "git -c core.hooksPath=/dev/null -c receive.denyCurrentBranch=refuse -c receive.autogc=false"
    repository.git(
        *(
            "-c",
            "protocol.file.allow=always",
            "-c",
            "push.pushOption=",
            "push",
            "--quiet",
            "--no-verify",
            "--no-follow-tags",
        ),
        *("--recurse-submodules=no", f"--receive-pack={receiver} receive-pack", f"--force-with-lease={ref}:{base}"),
        *(".", f"{commit}:{ref}"),
    )
