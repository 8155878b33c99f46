"""When a worker retries an undecided change by itself, and when it looks whether the machine has become quieter.

These only read files, so a worker that waits, the daemon and `status` can ask too.
"""

from datetime import timedelta

from autoresearchd.config import scrutiny
from autoresearchd.config.choices import Integrity
from autoresearchd.config.schema import Config, Project
from autoresearchd.gate import clock, gate
from autoresearchd.log import rows
from autoresearchd.log.fold.history import History
from autoresearchd.log.fold.past import Past
from autoresearchd.log.fold.segment import Segment
from autoresearchd.log.fold.undecided import OpenChange
from autoresearchd.worker import halts, queue

_MOST_RETRIES = 2  # Automatic ones, of one change.
_QUIETER = 0.6  # Of the spread that a change was measured in. It takes about a third of the pairs then.

# Looks are so many polls apart, or this share of the time that the newest change has waited, if that is longer.
_POLLS_BETWEEN_LOOKS = 30
_SHARE_OF_WAIT = 1 / 8


def undecided(project: Project, past: Past) -> list[OpenChange]:
    """List the undecided changes that can be retried under today's config, best first."""
    if project.makes_findings:
        return []
    is_exploratory = project.integrity == Integrity.EXPLORATORY
    return [each for each in past.undecided.best_first() if is_exploratory or not each.exploratory]


def candidates(config: Config, history: History, project: Project) -> list[OpenChange]:
    """List those that the worker would retry now, if only the machine were quieter or the metric another."""
    past = history.of(project.name)
    found = [each for each in undecided(project, past) if each.automatic_retries < _MOST_RETRIES]
    if past.segment.is_slow:  # Only a winner is worth that time.
        found = [each for each in found if each.has_won]
    if found and project.measured and not project.runs_are_dear and _may_start(config, history, project):
        return found
    return []


def next_retry(config: Config, history: History, project: Project) -> OpenChange | None:
    """Give the best change whose chances of a verdict have risen since it was measured."""
    segment = history.of(project.name).segment
    for each in candidates(config, history, project):
        if each.has_won or _has_new_metric(each, segment) or _is_quieter(each, segment):
            return each
    return None


def is_recalibration_due(config: Config, history: History, project: Project) -> bool:
    """Whether to measure the base against itself again. On a machine that stays as it is, that gets ever rarer."""
    calibration = history.of(project.name).segment.calibration
    times = [each.time for each in candidates(config, history, project) if each.spread and not each.has_won]
    if calibration is None or not times:
        return False
    now = rows.now()
    newest = max(times)
    least_gap = timedelta(seconds=_POLLS_BETWEEN_LOOKS * config.poll_seconds)
    gap = max(least_gap, (now - newest) * _SHARE_OF_WAIT)
    return now - max(newest, calibration.time) >= gap


def is_anything_due(config: Config, history: History, project: Project) -> bool:
    return is_recalibration_due(config, history, project) or next_retry(config, history, project) is not None


def _may_start(config: Config, history: History, project: Project) -> bool:
    """A project that is stuck or done may retry, since the stop rules are there to save what authors cost."""
    past = history.of(project.name)
    if past.is_resting or past.watch.is_failing:
        return False
    if halts.too_many_held(project, past) or halts.has_reached_target(project, past):
        return False
    if scrutiny.of(project, past.segment.unit).asks_model:
        return not (gate.reasons(config, history, project) or queue.reasons(config, history, project))
    return not clock.reasons(config)


def _has_new_metric(change: OpenChange, segment: Segment) -> bool:
    return segment.baseline is not None and segment.baseline.segment != change.segment


def _is_quieter(change: OpenChange, segment: Segment) -> bool:
    latest = segment.calibration
    if latest is None or not change.spread:
        return False
    spread_now = latest.spread_in_turn if change.cannot_share else latest.spread
    return segment.calibrated_after >= change.id and spread_now < _QUIETER * change.spread
