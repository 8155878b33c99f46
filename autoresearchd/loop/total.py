"""The gain of all a project's winners together. Adding up their readings would add up their luck too."""

from itertools import pairwise

from autoresearchd.ledger import rows, totals
from autoresearchd.ledger.totals import Total
from autoresearchd.loop import wins
from autoresearchd.loop.duel import duel, under_yardstick_of
from autoresearchd.loop.job import Job
from autoresearchd.loop.runner import RunFailed, noise_of
from autoresearchd.state import locks
from autoresearchd.state.errors import Failure
from autoresearchd.state.text import count, one_line

_PATIENCE = 60  # Seconds to wait for another project's measurement.


def is_due(job: Job, *, forced: bool) -> bool:
    """Once for each set of winners, unless the metric is slow."""
    past = job.past
    if job.project.mode != "improve" or not (past.kept or past.held):
        return False
    return forced or not (totals.measured(job.project, past) or (past.segment.baseline and past.segment.baseline.slow))


def measure(job: Job) -> Total:
    subject = totals.subject_of(job.project, job.past)
    try:
        total = _measure(job)
    except locks.Taken:
        return Total("another measurement is under way; try again later")
    except (Failure, RunFailed) as error:
        return Total(one_line(str(error).split("\n")[0], 300))
    totals.save(job.project, subject, total)
    return total


def _measure(job: Job) -> Total:
    winners, noise, tip = wins.standing(job), noise_of(job.project, job.past.segment), job.workspace.tip()
    if not winners:
        return Total("none of the winners is on the branch any more")
    with wins.beside_worker(job) as aside:
        try:
            first, last, how = _ends(aside, winners)
        except wins.Conflict as conflict:
            return Total(f"{conflict} cannot be separated from your own commits")
        with duel(aside, noise, "the total gain", patience=_PATIENCE) as both:
            both.enter("candidate", under_yardstick_of(aside, last, tip), must_pass=False)
            both.enter("base", under_yardstick_of(aside, first, tip), must_pass=False)
            metric = both.estimate()
    held = sum(row.status == "held" for row in winners)
    return Total(f"{count(len(winners), 'winner')}{f' ({held} held)' * bool(held)}, {how}", metric)


def _ends(job: Job, winners: list[rows.Experiment]) -> tuple[str, str, str]:
    """Two commits that differ by the winners alone."""
    first, last = winners[0].base, winners[-1].commit or ""
    if all(one.commit == other.base for one, other in pairwise(winners)):
        return first, last, f"{first[:7]} against {last[:7]}"
    try:
        return first, wins.replay(job, winners, first), f"replayed on {first[:7]} without your commits"
    except wins.Conflict:
        return wins.replay(job, winners[::-1], last, "revert"), last, f"{last[:7]} with and without them"
