"""The effects of an experiment's start and of its end."""

from autoresearchd.log import rows
from autoresearchd.log.fold import bounded
from autoresearchd.log.fold.effects import winners
from autoresearchd.log.fold.past import MOST_RECENT, Past
from autoresearchd.log.words import Reason, Status

_MOST_IMPORTED = 100
_NOT_THE_PROJECTS_DOING = (Reason.INTERRUPTED, Reason.RATE_LIMITED)


def start(past: Past, row: rows.Start) -> None:
    past.open[row.id] = row
    past.path = row.path
    past.last_id = max(past.last_id, row.id)
    if row.retry:
        _start_retry(past, row)
        return
    past.block = None
    if past.last_gain is None:
        past.last_gain = row.time
    if past.allowance.since is None:
        past.allowance.since = row.time
    past.ideas.select(row)

    may_run_while_done = row.review or row.repairs
    if past.watch.seen and not may_run_while_done:
        past.reopen()


def close(past: Past, row: rows.Experiment) -> None:
    opening = past.open.pop(row.id, row)  # If its start row is lost, it stands in for that itself.
    _record(past, row)

    has_new_finding = past.findings.close(row)
    is_gain = has_new_finding or row.status.is_win
    past.memory.close(row, is_gain=is_gain)
    past.note_verdict(row)
    past.frictions.close(row)
    if row.retry:
        _close_retry(past, row)
        return
    past.ideas.judge(opening.idea, row)
    past.dialogue.close(row)

    if row.reason in _NOT_THE_PROJECTS_DOING:
        _count_interruption(past, opening, row)
        return
    _count_agent_error(past, row)
    _count_towards_limits(past, row, is_gain=is_gain)
    past.segment.close(row)
    if row.status.is_win:
        winners.add(past, row)


def add_imported(past: Past, row: rows.Imported) -> None:
    if row.is_attempt:
        bounded.push(past.imported, row, _MOST_IMPORTED)


def _start_retry(past: Past, row: rows.Start) -> None:
    """A retry leaves a project as blocked, or as done, as it was."""
    past.undecided.start(row)
    if row.revisits is not None:
        past.drop_request(row.revisits)


def _close_retry(past: Past, row: rows.Experiment) -> None:
    """A retry has no author to pay or to steer, so the stop rules and the stuck rule hear only of its win."""
    past.ideas.follow_retry(row)
    past.segment.close(row)
    if row.reason == Reason.AGENT_ERROR:  # The critic's.
        past.agent_errors += 1
    if not row.status.is_win:
        return
    winners.add(past, row)
    if not (row.review or row.repairs):
        past.allowance.without_gain = 0
        past.end_streak()
        past.reopen()


def _record(past: Past, row: rows.Experiment) -> None:
    past.landing = None
    past.last_id = max(past.last_id, row.id)
    past.experiments += 1
    past.spent_usd += max(row.cost_usd, 0.0)
    if row.is_specification:
        past.specifications += 1
    bounded.push(past.recent, row, MOST_RECENT)


def _count_interruption(past: Past, opening: rows.Start | rows.Experiment, row: rows.Experiment) -> None:
    """Count one that cost money towards the stop rules, or a worker that is killed each time would spend on."""
    if row.reason != Reason.INTERRUPTED or row.cost_usd <= 0 or opening.repairs:
        return
    if opening.review:
        past.watch.use_granted_experiment()
        return
    past.allowance.experiments += 1
    past.allowance.without_gain += 1


def _count_agent_error(past: Past, row: rows.Experiment) -> None:
    if row.reason == Reason.AGENT_ERROR:
        past.agent_errors += 1
    else:
        past.agent_errors = 0


def _count_towards_limits(past: Past, row: rows.Experiment, *, is_gain: bool) -> None:
    """Count towards the stop rules and the stuck rule. `auto_advance` and repairs have limits of their own."""
    if row.review:
        past.watch.use_granted_experiment()
        return
    if row.repairs:
        return
    past.allowance.experiments += 1
    if is_gain:
        past.allowance.without_gain = 0
    else:
        past.allowance.without_gain += 1
    _follow_streak(past, row)


def _follow_streak(past: Past, row: rows.Experiment) -> None:
    """Count the discards in a row that changed the same files, or none. What decided nothing is passed over."""
    if row.status == Status.ERROR or row.reason == Reason.UNDECIDED:
        return
    if row.status == Status.DISCARD and (row.files or row.reason == Reason.NO_CHANGE):
        files = sorted(row.files)
        if files != past.streak_files:
            past.streak = 0
            past.streak_files = files
        past.streak += 1
    else:
        past.end_streak()
