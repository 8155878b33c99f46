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
    """The last lesson of the same edit. Failing that, the one that the author names, or the last of the same idea."""
    fingerprint = proposal.candidate.fingerprint
    alike = [lesson.id for lesson in memory.lessons if lesson.change == fingerprint]
    lesson = memory.last_lesson_of(same_edits(proposal, repository, alike)) or memory.last_lesson_of(_named(proposal))
    if lesson is None and by_description:
        return memory.earlier_try(proposal.account.description)
    return lesson


def undecided_try(proposal: Proposal, undecided: Undecided, repository: Repository) -> int | None:
    """The last undecided experiment that made the same edit, or else that the author itself has named."""
    waiting = undecided.waiting
    alike = [each.id for each in waiting if each.change == proposal.candidate.fingerprint]
    known = same_edits(proposal, repository, alike) or _named(proposal)
    return max((each.id for each in waiting if each.id in known), default=None)


def _named(proposal: Proposal) -> list[int]:
    """The experiment that the author says it revisits, if there is one."""
    if named := _EXPERIMENT_ID.fullmatch(str(proposal.answer.get("revisits"))):
        return [int(named[1])]
    return []
