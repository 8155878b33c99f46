"""The effects of a win, and of what later becomes of the winner."""

from itertools import chain

from autoresearchd.log import rows
from autoresearchd.log.fold import bounded
from autoresearchd.log.fold.past import MOST_RECENT, Past
from autoresearchd.log.words import Status

_MOST_REFUSED = 200


def add(past: Past, row: rows.Experiment) -> None:
    """Take note of an experiment that has closed as a winner."""
    bounded.push(past.wins, row, MOST_RECENT)
    past.last_gain = row.time
    if row.metric and row.segment:
        past.segment.latest = row.metric.after
    if row.status == Status.HELD:
        past.held.append(row)
    else:
        _count_merge(past, row)
    _note_place(past, row)


def land(past: Past, row: rows.Landing) -> None:
    """Take note of a verdict: the first of the open experiment, or a new one of a held winner."""
    if row.segment:  # A win in another mode than the project's has none, and proves nothing for it.
        reading = row.metric.after if row.metric else None
        past.segment.note_proved(row.commit or "", reading)
    if row.id in past.open:
        past.landing = row
        return
    if row.metric and row.id in past.memory.gains:
        past.memory.gains[row.id] = row.metric
    _replace_verdict(past.held, row)
    _replace_verdict(past.wins, row)
    _replace_verdict(past.recent, row)


def request(past: Past, row: rows.Request) -> None:
    """Keep only the last request about a winner, and none once that has failed."""
    past.drop_request(row.id)
    if not row.failure:
        past.requests.append(row)


def resolve(past: Past, row: rows.Resolution) -> None:
    """Change a winner's outcome everywhere that it is remembered."""
    before = _find(past, row.id) or _stand_in(past, row)
    after = rows.resolved(before, row)
    past.memory.resolve(before, after)
    past.frictions.resolve(row)
    past.findings.follow_repair(row.id, row.status)
    past.ideas.judge(before.idea, after)
    past.note_verdict(after)

    past.held = [held for held in past.held if held.id != row.id]
    past.recent = [rows.resolved(experiment, row) for experiment in past.recent]
    past.wins = [rows.resolved(win, row) for win in past.wins]
    is_only_moved = before.status == row.status
    if not is_only_moved:
        past.drop_request(row.id)
    _note_place(past, after)

    if row.status != Status.KEEP:
        _withdraw(past, before, reopens=not row.by_user)
    elif before.status != Status.KEEP:
        _count_merge(past, before)
        past.refused.pop(row.id, None)
    if row.status.is_taken_back and row.change:
        past.refused = bounded.extended(past.refused, [(row.id, row.change)], _MOST_REFUSED)


def rebase(past: Past, row: rows.Rebase) -> None:
    past.rebase = row


def _note_place(past: Past, winner: rows.Experiment) -> None:
    if winner.status == Status.KEEP and winner.bound_for:
        past.on_own_branch = dict(sorted((past.on_own_branch | {winner.id: winner.commit or ""}).items()))
    else:
        past.on_own_branch.pop(winner.id, None)


def _withdraw(past: Past, winner: rows.Experiment, *, reopens: bool) -> None:
    """Give up what rested on a winner that no longer is one."""
    if winner.status == Status.KEEP:
        _uncount_merge(past, winner)
        outdated = past.segment.outdated
        past.segment.outdated = [win.id for win in past.wins if win.id > winner.id or win.id in outdated]
    past.segment.latest = None
    may_have_reached_target = not (winner.review or winner.repairs)
    if reopens and may_have_reached_target:
        past.reopen()


def _count_merge(past: Past, winner: rows.Experiment) -> None:
    past.kept += 1
    for name, factor in winner.guards.items():
        past.guards[name] = past.guards.get(name, 1.0) * factor


def _uncount_merge(past: Past, winner: rows.Experiment) -> None:
    past.kept -= 1
    for name, factor in winner.guards.items():
        inverse = 1 / factor if factor else 1.0  # A factor of 0 cannot be undone.
        past.guards[name] = past.guards.get(name, 1.0) * inverse


def _replace_verdict(experiments: list[rows.Experiment], row: rows.Landing) -> None:
    for index, experiment in enumerate(experiments):
        if experiment.id == row.id:
            experiments[index] = rows.Experiment.of(row, time=experiment.time)


def _find(past: Past, number: int) -> rows.Experiment | None:
    for experiment in chain(past.held, past.recent, past.wins):
        if experiment.id == number:
            return experiment
    return None


def _stand_in(past: Past, row: rows.Resolution) -> rows.Experiment:
    """Make up, from its resolution, a winner that is too old to be in the fold."""
    status = Status.HELD
    if row.status == Status.REVERTED:
        status = Status.KEEP
    winner = rows.Experiment(
        project=row.project, id=row.id, status=row.was or status, description=row.description, guards=row.guards
    )
    if row.id in past.on_own_branch:
        winner.bound_for = "the user's branch"
    return winner
