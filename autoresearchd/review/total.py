"""The gain of all a project's winners together. Adding up their readings would add up their luck too."""

from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass

from autoresearchd.base import locks
from autoresearchd.base.errors import Failure
from autoresearchd.base.text import count, headline, one_line
from autoresearchd.config import digests
from autoresearchd.config.schema import Project
from autoresearchd.git.repository import Repository
from autoresearchd.log import rows, wording
from autoresearchd.log.fold.past import Past
from autoresearchd.log.progress import Listener
from autoresearchd.log.project_log import ProjectLog
from autoresearchd.log.words import Side, Status
from autoresearchd.measure import commits, machine
from autoresearchd.measure.runner import RunFailed
from autoresearchd.measure.sides import CANDIDATE_FIRST, Sides
from autoresearchd.review import replaying, saved_total, wins
from autoresearchd.review.saved_total import Total
from autoresearchd.review.wins import Winners
from autoresearchd.worker.winners import catching_up
from autoresearchd.workspace.scope.survey import survey
from autoresearchd.workspace.workspace import Workspace

_PATIENCE = 60  # Seconds to wait for another project's measurement.
_SUBJECT = "the total gain"


@dataclass(frozen=True)
class _Ends:
    """Two commits that differ by the winners alone."""

    without: str
    with_winners: str
    description: str


def update(
    project: Project, log: ProjectLog, listener: Listener, open_workspace: Callable[[], Workspace], wanted: bool | None
) -> Total | None:
    """Measure the total if that is `wanted`, or else if it is due. It is None if nothing was tried."""
    with suppress(Failure, OSError):
        catching_up.catch_up_if_idle(project, Repository(project.path), log)
    with suppress(Failure):
        _forget_if_outdated(project, log.past, open_workspace)
    if not _is_due(project, log.past, wanted):
        return None
    try:
        return _measure_and_save(open_workspace(), log, listener)
    except locks.Taken:
        return Total("another measurement is under way; try again later")
    except (Failure, RunFailed) as error:
        return Total(one_line(headline(str(error)), 300))


def _forget_if_outdated(project: Project, past: Past, open_workspace: Callable[[], Workspace]) -> None:
    """The user may have changed the frozen files, and a busy worker's log may be behind git."""
    if known := saved_total.measured(project, past):
        workspace = open_workspace()
        if known.setting != _setting(workspace, wins.find(workspace, past)):
            saved_total.forget(project)


def _is_due(project: Project, past: Past, wanted: bool | None) -> bool:
    """Unasked, it is measured once for each set of winners, and not if the metric is slow."""
    if not project.measured or not (past.kept or past.held):
        return False
    if wanted is not None:
        return wanted
    return not saved_total.measured(project, past) and not past.segment.is_slow


def _measure_and_save(workspace: Workspace, log: ProjectLog, listener: Listener) -> Total:
    subject = saved_total.subject_of(workspace.project, log.past)
    winners = wins.find(workspace, log.past)
    setting = _setting(workspace, winners)
    total = _measure(workspace, winners, log, listener)
    total.setting = setting
    total.time = rows.now()
    saved_total.save(workspace.project, subject, total)
    return total


def _setting(workspace: Workspace, winners: Winners) -> str:
    """A digest of the commits and the frozen files that a total holds for."""
    files = survey(workspace.repository, workspace.project, workspace.tip())
    return digests.digest([row.commit for row in winners.rows], files.frozen_digest)


def _measure(workspace: Workspace, winners: Winners, log: ProjectLog, listener: Listener) -> Total:
    if not winners.rows:
        return Total("none of the winners is on the branch any more")
    tip = workspace.tip()
    with (
        wins.beside_worker(workspace, log.whole, listener, _PATIENCE) as (aside, progress),
        machine.exclusive(progress, _SUBJECT, _PATIENCE),
    ):
        ends = _ends(aside, winners, tip)
        if ends is None:
            return Total("the winners cannot be separated from your own commits")
        both = {
            Side.BASE: commits.with_evaluation_of(aside, ends.without, tip),
            Side.CANDIDATE: commits.with_evaluation_of(aside, ends.with_winners, tip),
        }
        with closing(Sides(aside, progress, both, subject=_SUBJECT, may_fail_benchmarks=both)) as sides:
            comparison = commits.CommitComparison(sides, log.past.segment)
            comparison.prepare(*CANDIDATE_FIRST)
            return Total(_describe(winners, ends), comparison.estimate())


def _ends(workspace: Workspace, winners: Winners, tip: str) -> _Ends | None:
    """A commit that is put together for this must pass the checks."""
    first = winners.base
    last = winners.rows[-1].commit or ""
    if _are_consecutive(workspace.repository, winners):
        return _Ends(first, last, f"{first[:7]} against {last[:7]}")

    with suppress(replaying.Conflict, RunFailed):
        replayed = replaying.replay(workspace, winners.rows, first)
        commits.require_passing(workspace, replayed)
        return _Ends(first, replayed, f"replayed on {first[:7]} without your commits")

    top = last if winners.rows[-1].status == Status.HELD else tip
    with suppress(replaying.Conflict, RunFailed):
        reverted = replaying.revert(workspace, winners.rows, top)
        commits.require_passing(workspace, reverted)
        return _Ends(reverted, top, f"{top[:7]} with and without them")
    return None


def _are_consecutive(repository: Repository, winners: Winners) -> bool:
    """Whether each winner sits right on the one before, with no other commit between."""
    beneath: str | None = winners.base
    for row in winners.rows:
        if row.base != beneath or _has_other_files(repository, row):
            return False
        beneath = row.commit
    return True


def _has_other_files(repository: Repository, winner: rows.Experiment) -> bool:
    if not winner.commit:
        return True
    return winner.by_user and set(repository.changed(winner.base, winner.commit or "")) != set(winner.files)


def _describe(winners: Winners, ends: _Ends) -> str:
    text = count(len(winners.rows), "winner")
    if held := [row for row in winners.rows if row.status == Status.HELD]:
        text += f" ({len(held)} held)"
    text += f", {ends.description}"
    if on_ours := [row for row in winners.rows if row.status == Status.KEEP and row.bound_for]:
        text += f"; {on_ours[0].bound_for} does not have {wording.ids(row.id for row in on_ours)} yet"
    if winners.missing:
        text += f"; the branch no longer has {wording.ids(winners.missing)}"
    return text
