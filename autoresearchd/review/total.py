"""The gain of all a project's winners together. Adding up their readings would add up their luck too."""

from contextlib import suppress

from autoresearchd.base import locks
from autoresearchd.base.errors import Failure
from autoresearchd.base.text import count, one_line
from autoresearchd.config import digests
from autoresearchd.log import rows, wording
from autoresearchd.loop.duel import Duel, duel, under_yardstick_of
from autoresearchd.loop.job import Job
from autoresearchd.loop.runner import RunFailed
from autoresearchd.review import saved_total, wins
from autoresearchd.review.saved_total import Total
from autoresearchd.review.wins import Winners
from autoresearchd.workspace.survey import survey

_PATIENCE = 60  # Seconds to wait for another project's measurement.


def is_due(job: Job, *, forced: bool) -> bool:
    """Once for each set of winners, unless the metric is slow."""
    past = job.past
    if job.project.mode != "improve" or not (past.kept or past.held):
        return False
    return forced or not (saved_total.measured(job.project, past) or past.segment.is_slow)


def forget_if_outdated(job: Job) -> None:
    """The log does not know what the user has done with git."""
    with suppress(Failure):
        if (known := saved_total.measured(job.project, job.past)) and known.setting != _setting(
            job, wins.standing(job)
        ):
            saved_total.forget(job.project)


def measure(job: Job) -> Total:
    subject = saved_total.subject_of(job.project, job.past)
    try:
        winners = wins.standing(job)
        setting, total = _setting(job, winners), _measure(job, winners)
    except locks.Taken:
        return Total("another measurement is under way; try again later")
    except (Failure, RunFailed) as error:
        return Total(one_line(str(error).split("\n")[0], 300))
    total.setting, total.time = setting, rows.now()
    saved_total.save(job.project, subject, total)
    return total


def _setting(job: Job, winners: Winners) -> str:
    frozen = survey(job.repository, job.project, job.workspace.tip()).frozen_digest
    return digests.digest([row.commit for row in winners.rows], frozen)


def _measure(job: Job, winners: Winners) -> Total:
    tip = job.workspace.tip()
    if not winners.rows:
        return Total("none of the winners is on the branch any more")
    with (
        wins.beside_worker(job, _PATIENCE) as aside,
        duel(aside, job.past.segment, "the total gain", _PATIENCE) as both,
    ):
        if (ends := _ends(aside, both, winners, tip)) is None:
            return Total("the winners cannot be separated from your own commits")
        both.enter("candidate", under_yardstick_of(aside, ends[1], tip), must_pass=False)
        both.enter("base", under_yardstick_of(aside, ends[0], tip), must_pass=False)
        metric = both.estimate()
    held = sum(row.status == "held" for row in winners.rows)
    missing = f"; the branch no longer has {wording.ids(winners.missing)}" * bool(winners.missing)
    return Total(f"{count(len(winners.rows), 'winner')}{f' ({held} held)' * bool(held)}, {ends[2]}{missing}", metric)


def _ends(job: Job, both: Duel, winners: Winners, tip: str) -> tuple[str, str, str] | None:
    """Two commits that differ by the winners alone. One that was put together for this must pass the checks."""
    won, first = winners.rows, winners.ground
    if [row.base for row in won] == [first, *(row.commit for row in won[:-1])]:
        return first, won[-1].commit or "", f"{first[:7]} against {(won[-1].commit or '')[:7]}"
    with suppress(wins.Conflict, RunFailed):
        both.require_passing(replayed := wins.replay(job, won, first))
        return first, replayed, f"replayed on {first[:7]} without your commits"
    with suppress(wins.Conflict, RunFailed):
        last = won[-1].commit or "" if won[-1].status == "held" else tip
        both.require_passing(without := wins.replay(job, won[::-1], last, "revert"))
        return without, last, f"{last[:7]} with and without them"
    return None
