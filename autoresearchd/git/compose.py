"""Commits that are put together from others, only to be checked out."""

import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from autoresearchd.git.command import Git
from autoresearchd.git.repository import Repository


def overlay(repository: Repository, commit: str, other: str, is_taken: Callable[[str], bool]) -> str:
    """`commit`, but with some paths as they are in `other`."""
    listing = repository.git.fields("diff-tree", "-r", "-z", "--no-renames", commit, other)
    changes = [
        f"{about.split()[1]} {about.split()[3]}\t{path}\0"  # Mode 0 removes the path.
        for about, path in zip(listing[::2], listing[1::2], strict=True)
        if is_taken(repository.relative(path))
    ]
    if not changes:
        return commit
    with _own_index(repository) as (git, index):
        git("read-tree", commit, env=index)
        git("update-index", "-z", "--index-info", stdin="".join(changes), env=index)
        return repository.commit(git("write-tree", env=index), commit, "overlay\n")


def side_by_side(repository: Repository, versions: Mapping[str, str]) -> str:
    """A commit whose project folder holds, under each name, the project as it is in that commit.

    It has no parent, so its history tells nothing of them.
    """
    with _own_index(repository) as (git, index):
        for name, commit in versions.items():
            if tree := folder_tree(repository, commit):
                git("read-tree", f"--prefix={repository.from_root(name)}/", tree, env=index)
        return repository.commit(git("write-tree", env=index), None, "versions\n")


def folder_tree(repository: Repository, commit: str) -> str | None:
    """The tree of the project's folder, if the commit has one."""
    return repository.git.maybe(
        "rev-parse", "--verify", "-q", f"{commit}:{'' if repository.prefix == '.' else repository.prefix}"
    )


@contextmanager
def _own_index(repository: Repository) -> Iterator[tuple[Git, dict[str, str]]]:
    with tempfile.TemporaryDirectory() as folder:
        git = Git(repository.root, ("-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false"))
        yield git, {"GIT_INDEX_FILE": f"{folder}/index"}
