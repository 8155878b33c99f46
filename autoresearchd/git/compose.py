"""Trees and commits that are put together from others, without touching any checkout or its index."""

import os
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from autoresearchd.git.command import Git, GitError
from autoresearchd.git.repository import Difference, Repository

# The flags override settings by which git would change a patch's whitespace, or overlook it.
_APPLY = ("apply", "--cached", "--whitespace=nowarn", "--no-ignore-whitespace")
_DOES_NOT_APPLY = 1  # The exit code for a conflict, or for lines that are not found.


def overlay(repository: Repository, commit: str, other: str, is_taken: Callable[[str], bool]) -> str:
    """Return a commit like `commit`, but with the paths that `is_taken` picks as they are in `other`."""
    differences = Difference.all_in(repository.git.fields("diff-tree", "-r", "-z", "--no-renames", commit, other))
    taken = [each for each in differences if is_taken(repository.relative(each.from_root))]
    changes = [f"{each.new.mode} {each.new.object}\t{each.from_root}\0" for each in taken]  # Mode 0 removes the path.
    if not changes:
        return commit
    with _own_index(repository) as (git, index):
        git("read-tree", commit, env=index)
        git("update-index", "-z", "--index-info", stdin="".join(changes), env=index)
        return repository.commit(git("write-tree", env=index), commit, "overlay\n")


def side_by_side(repository: Repository, versions: Mapping[str, str]) -> str:
    """Return a commit whose project folder holds, under each name, the project as it is in that commit.

    It has no parent, so its history tells nothing of them.
    """
    with _own_index(repository) as (git, index):
        for name, commit in versions.items():
            if tree := folder_tree(repository, commit):
                git("read-tree", f"--prefix={repository.from_root(name)}/", tree, env=index)
        return repository.commit(git("write-tree", env=index), None, "versions\n")


def with_patch(repository: Repository, commit: str, patch: bytes, *flags: str) -> str | None:
    """Return the tree that a patch from an older base yields on `commit`, or None if it does not apply.

    While git has the files that the patch was made on, this is a three-way merge, which follows lines that have
    shifted. Without them, git takes the nearest place where the context matches.
    """
    with _own_index(repository) as (git, index):
        git("read-tree", commit, env=index)
        try:
            _apply(git, index, os.fsdecode(patch), flags)
        except GitError:
            return None
        return git("write-tree", env=index)


def without_patch(repository: Repository, commit: str, patch: bytes) -> str | None:
    """Return the tree that `commit` would have without a patch, or None if it does not hold the whole patch."""
    tree = repository.tree(commit)
    undone = with_patch(repository, tree, patch, "--reverse")
    if undone in (None, tree) or lacks_patch(repository, tree, patch):
        return None
    return undone


def lacks_patch(repository: Repository, commit: str, patch: bytes) -> bool:
    """Whether a commit still has the lines that a patch would replace."""
    return with_patch(repository, commit, patch) not in (None, repository.tree(commit))


def folder_tree(repository: Repository, commit: str) -> str | None:
    """Return the tree of the project's folder, if the commit has one."""
    folder = "" if repository.prefix == "." else repository.prefix
    return repository.git.maybe("rev-parse", "--verify", "-q", f"{commit}:{folder}")


def _apply(git: Git, index: dict[str, str], patch: str, flags: tuple[str, ...]) -> None:
    try:
        git(*_APPLY, *flags, "--3way", stdin=patch, env=index)
    except GitError as error:
        if error.code == _DOES_NOT_APPLY:  # After a conflict, context alone could find a copy of the lines elsewhere.
            raise
        git(*_APPLY, *flags, stdin=patch, env=index)  # Git 2.31 refuses --3way together with --cached.


@contextmanager
def _own_index(repository: Repository) -> Iterator[tuple[Git, dict[str, str]]]:
    with tempfile.TemporaryDirectory() as folder:
        git = Git(repository.root, ("-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false"))
        yield git, {"GIT_INDEX_FILE": f"{folder}/index"}
