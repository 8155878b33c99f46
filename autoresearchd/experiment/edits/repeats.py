"""Recognising a change that has been made before."""

import re
from collections.abc import Iterable

from autoresearchd.experiment.model import Proposal
from autoresearchd.git import compose
from autoresearchd.git.repository import Repository
from autoresearchd.log import records
from autoresearchd.log.fold.memory import Lesson, Memory
from autoresearchd.log.fold.undecided import Undecided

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
    known += _named(proposal)
    description = ""
    if by_description:
        description = proposal.account.description
    return memory.earlier_try(description, known)


def undecided_try(proposal: Proposal, undecided: Undecided, repository: Repository) -> int | None:
    """The last undecided experiment that made the same edit, or that the author itself has named."""
    waiting = undecided.waiting
    alike = [each.id for each in waiting if each.change == proposal.candidate.fingerprint]
    known = same_edits(proposal, repository, alike) + _named(proposal)
    return max((each.id for each in waiting if each.id in known), default=None)


def _named(proposal: Proposal) -> list[int]:
    """The experiment that the author says it revisits, if there is one."""
    if named := _EXPERIMENT_ID.fullmatch(str(proposal.answer.get("revisits"))):
        return [int(named[1])]
    return []
