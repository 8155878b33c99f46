"""A project's experiments as git's history has them now, whatever the user has rebased or reverted since."""

import re
from typing import NamedTuple

from msgspec import Struct

from autoresearchd.git.repository import Repository

REVERTS = "^This reverts commit "

_REVERTED_COMMIT = re.compile(f"(?m){REVERTS}([0-9a-f]+)")
_FIELDS = (
    "%H %P",
    "%(trailers:key=Autoresearch-Project,valueonly)",
    "%(trailers:key=Autoresearch-Experiment,valueonly)",
    "%b",
)


class Merge(NamedTuple):
    commit: str
    parent: str


class Merges(Struct, frozen=True):
    on_branch: dict[int, Merge]  # By the experiment's id. Those that were reverted are left out.
    # The parent of the first that is on the branch, or of an earlier one that was reverted only after that landed.
    base: str | None


class _Commit(Struct, frozen=True):
    name: str
    parent: str | None
    experiment: int | None  # Its id, if the commit is an experiment of the project that was asked about.
    reverts: list[str]


def among(repository: Repository, project: str, *revisions: str) -> Merges:
    """Find a project's experiments among the commits that `git log` lists for these revisions."""
    on_branch = {}
    reverted: set[str] = set()
    reverted_after_first: set[str] = set()
    base = None
    for commit in _newest_first(repository, project, revisions):
        if commit.experiment is None or commit.parent is None:
            if commit.name not in reverted:  # A revert that was itself reverted takes nothing back.
                reverted.update(commit.reverts)
        elif commit.name not in reverted:
            on_branch[commit.experiment] = Merge(commit.name, commit.parent)
            base = commit.parent
            reverted_after_first = set(reverted)
        elif commit.name in reverted_after_first:
            base = commit.parent
    return Merges(on_branch, base)


def named_in(repository: Repository, project: str, *revisions: str) -> set[int]:
    """The ids of the experiments that these commits name, anywhere in their messages."""
    messages = repository.git("log", "--no-show-signature", "--format=%B", *revisions, "--")
    return ids_in(messages, project)


def ids_in(message: str, project: str) -> set[int]:
    """Find the ids of a project's experiments in a commit message.

    A squash strings several messages together and may indent them, so git would not see their trailers.
    """
    trailers = rf"Autoresearch-Project: {re.escape(project)}\s+Autoresearch-Experiment: (\d{{1,9}})\b"
    return {int(number) for number in re.findall(trailers, message)}


def reverted_by(message: str) -> list[str]:
    """List the commits that a message says it reverts."""
    return _REVERTED_COMMIT.findall(message)


def _newest_first(repository: Repository, project: str, revisions: tuple[str, ...]) -> list[_Commit]:
    """List the commits that are experiments, of any project, or reverts."""
    fields = repository.git.fields(
        "log",
        "-z",
        "--topo-order",
        "--no-show-signature",
        "--format=" + "%x00".join(_FIELDS),
        "--basic-regexp",
        "--grep=^Autoresearch-Project: ",
        f"--grep={REVERTS}",
        *revisions,
        "--",
    )
    size = len(_FIELDS)
    return [_commit(fields[end - size : end], project) for end in range(size, len(fields) + 1, size)]


def _commit(fields: list[str], project: str) -> _Commit:
    names, its_project, number, body = fields
    name, _, parents = names.partition(" ")
    first_parent = parents.partition(" ")[0] or None
    experiment = None
    if its_project.strip() == project and number.strip().isdecimal():
        experiment = int(number)
    return _Commit(name, first_parent, experiment, reverted_by(body))
