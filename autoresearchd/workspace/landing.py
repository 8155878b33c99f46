"""Moving a branch forward without harming whoever is using it."""

from contextlib import suppress
from pathlib import Path

from autoresearchd.state import locks, paths, signals
from autoresearchd.state.text import one_line
from autoresearchd.workspace.git import Git, GitError
from autoresearchd.workspace.repository import Repository

_OPERATIONS = {
    "rebase-merge": "a rebase",
    "rebase-apply": "a rebase",
    "MERGE_HEAD": "a merge",
    "CHERRY_PICK_HEAD": "a cherry-pick",
    "REVERT_HEAD": "a revert",
    "sequencer": "a cherry-pick or revert",
    "BISECT_LOG": "a bisect",
}

MOVED = "the branch has moved"

# `git merge` reads the index well before it locks it, and would undo a `git add` that came in between. This alias takes
# the lock first, and lets the command work on the locked copy, as `git commit` does for its hooks. As one detached
# process, it gives the lock back even if we are killed. The copy keeps its time, by which git spots recent edits.
_LOCKED = """alias.autoresearchd-locked=!locked() {
  PATH=$PATH:/usr/bin:/bin
  index=$(git rev-parse --path-format=absolute --git-path index) || exit
  trap : TERM
  (set -C; : > "$index.lock") || exit
  cp -p "$index" "$index.lock" && rm -f "$index.lock.lock" || { rm -f "$index.lock"; exit 1; }
  GIT_INDEX_FILE=$index.lock git "$@"
  code=$?
  mv -f "$index.lock" "$index" && exit $code
}; locked"""
# Each flag overrides a default or a setting that would lose the user's files or leave conflicts in them.
_MERGE = ("merge", "--ff-only", "--no-overwrite-ignore", "--no-autostash", "--no-squash", "--no-stat", "-q")


def land(repository: Repository, branch: str, base: str, commit: str) -> str | None:
    """Move `branch` from `base` to its child `commit`. Returns None, or why that cannot be done now."""
    with signals.deferred():
        try:
            obstacle = _advance(repository, branch, base, commit)
        except GitError as error:
            obstacle = "git refused: " + one_line(error.message.replace("error: ", "").replace("fatal: ", ""), 300)
        if repository.contains(branch, commit):
            return None
        return MOVED if repository.find_tip(branch) != base else obstacle or "the branch did not move"


def _advance(repository: Repository, branch: str, base: str, commit: str) -> str | None:
    ref = f"refs/heads/{branch}"
    checkouts = _checkouts(repository, ref)
    if len(checkouts) > 1:
        return f"{branch} is checked out in {len(checkouts)} places"
    if not checkouts:
        _push_to_self(repository, ref, base, commit)
        return None
    git = Git(checkouts[0])
    if not git.folder.is_dir():
        return f"{branch} is checked out in {paths.shorten(git.folder)}, which is gone; run `git worktree prune`"
    if obstacle := _busy(git, repository, ref):
        return obstacle
    ours = git.fields("diff-tree", "-r", "-z", "--name-only", "--no-renames", base, commit)
    # Left to itself, git would bring back a file that the user has deleted.
    theirs = git.fields("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", *ours)
    if theirs and not _holds(git, commit, ours):  # If it does, a power cut came between the files and the branch.
        return f"you have uncommitted changes to {one_line(theirs[0][3:])} in {paths.shorten(git.folder)}"
    if git("rev-parse", "HEAD", "--symbolic-full-name", "HEAD").split("\n") != [base, ref]:
        return "the checkout has just changed"
    undo_point = git.maybe("rev-parse", "-q", "--verify", "ORIG_HEAD")
    try:
        git("-c", _LOCKED, "autoresearchd-locked", *_MERGE, commit)
    finally:
        if undo_point:  # A merge overwrites it, and it is the user's way back from their last reset or rebase.
            git.maybe("update-ref", "ORIG_HEAD", undo_point, base)
        if not theirs and not repository.contains(branch, commit):
            _take_back(git, base, commit, ours)
    return None


def _take_back(git: Git, base: str, commit: str, ours: list[str]) -> None:
    """A merge is not atomic. If the user committed or switched branch in the same instant, undo our half of it."""
    git.maybe("update-ref", "-m", "autoresearchd: landed on the wrong branch", "HEAD", base, commit)
    if _holds(git, commit, ours) and not _holds(git, "HEAD", ours):
        locks.wait_until(lambda: git.maybe("read-tree", "-m", "-u", commit, base) is not None, 2)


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


def _checkouts(repository: Repository, ref: str) -> list[Path]:
    listing = "\n" + repository.git("worktree", "list", "--porcelain")
    blocks = [block.split("\nHEAD ", 1) for block in listing.split("\nworktree ") if "\nHEAD " in block]
    found = [Path(path) for path, rest in blocks if f"branch {ref}" in rest.split("\n")]
    # For a submodule or a separate git folder, git lists that folder in place of the checkout.
    return [repository.root if path == repository.common_dir else path for path in found]


def _busy(git: Git, repository: Repository, ref: str) -> str | None:
    git_dir, where = Path(git("rev-parse", "--absolute-git-dir")), paths.shorten(git.folder)
    for marker, operation in _OPERATIONS.items():
        if (git_dir / marker).exists():
            return f"{operation} is under way in {where}"
    # git updates the files first and the branch last, so a lock on the branch would leave them apart.
    for lock in (git_dir / "index.lock", git_dir / "HEAD.lock", repository.common_dir / f"{ref}.lock"):
        if lock.exists():
            return f"{paths.shorten(lock)} exists; if no git command is running, delete it"
    return f"you are writing a commit in {where}" if _is_committing(git.folder) else None


def _is_committing(folder: Path) -> bool:
    """While its editor is open, `git commit` holds no lock, but it fails afterwards if the branch has moved."""
    import psutil

    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if process.name() == "git" and "commit" in process.cmdline() and folder.samefile(process.cwd()):
                return True
    return False
