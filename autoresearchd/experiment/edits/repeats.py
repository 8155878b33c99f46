"""Recognising a change that has been made before."""

import re
from collections.abc import Iterable

from autoresearchd.experiment.model import Proposal
from autoresearchd.git import compose
from autoresearchd.git.repository import Repository
from autoresearchd.log import records
from autoresearchd.log.fold.memory import Lesson, Memory

_EXPERIMENT_ID = re.compile(r"\W*(\d{1,9})\W*")


def same_edits(proposal: Proposal, repository: Repository, alike: Iterable[int]) -> list[int]:
    """Of the experiments with the candidate's fingerprint, those that also made their edit at the same place.

    A fingerprint covers the files and the changed lines, but not where the lines are, since that moves with every
    commit. So each saved patch is applied to today's base. One that no longer applies is taken to be the same.
    """
    change = proposal.candidate

    def is_same(number: int) -> bool:
        patch = records.read(proposal.plan.project.name, number, "patch")
        return not patch or compose.with_patch(repository, change.base, patch) in (change.tree, None)

    return list(filter(is_same, alike))


def earlier_try(proposal: Proposal, memory: Memory, repository: Repository, *, by_description: bool) -> Lesson | None:
    """The last lesson that is of the same edit or the same idea, or that the author itself has named."""
    fingerprint = proposal.candidate.fingerprint
    alike = [lesson.id for lesson in memory.lessons if lesson.change == fingerprint]
    known = same_edits(proposal, repository, alike)
    if named := _EXPERIMENT_ID.fullmatch(str(proposal.answer.get("revisits"))):
        known.append(int(named[1]))
    description = ""
    if by_description:
        description = proposal.account.description
    return memory.earlier_try(description, known)
