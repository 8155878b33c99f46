"""Whether a project's history lets it go on: pauses, blocks, the stop rules and the stuck rule.

These only read the log, so `status` and the daemon can ask too. `policy.py` acts on them.
"""

import os
from datetime import timedelta

from autoresearchd.base.text import count, listing
from autoresearchd.config import digests
from autoresearchd.config.schema import Project
from autoresearchd.log import rows, summary, wording
from autoresearchd.log.fold.past import Past
from autoresearchd.log.situation import Situation, State
from autoresearchd.stats.comparison import Direction

MOST_HELD = 10


def halt(project: Project, past: Past) -> Situation | None:
    """Why no experiment should start, as far as the log can tell."""
    resume = wording.command("resume", project)
    if past.paused:
        return Situation(State.PAUSED, past.paused, resume)
    if past.block:
        return Situation(State.BLOCKED, past.block.detail, resume)
    reason = stop_reason(project, past)
    if reason and not is_advancing(project, past):
        return Situation(State.DONE, reason, resume, summary.describe(project, past))
    if is_stuck(project, past):
        answer = wording.command("answer", project, "more-time | narrow DIR | skip | continue")
        return Situation(State.STUCK, _describe_streak(past), answer)
    return too_many_held(project, past)


def too_many_held(project: Project, past: Past) -> Situation | None:
    if len(past.held) < MOST_HELD:
        return None
    accept = wording.command("accept", project, str(past.held[-1].id))
    return Situation(State.WAITING, f"{len(past.held)} winners are held and none can be added", accept)


def stop_reason(project: Project, past: Past) -> str | None:
    used = past.allowance
    stop = project.stop
    if past.done and is_recorded_done(project, past):
        return past.done.detail
    if has_reached_target(project, past):
        label = project.with_suite(past.segment.suite).metric.label
        return f"reached metric.target: {label} is {past.segment.latest:g}"
    if stop.experiments and used.experiments >= stop.experiments:
        return f"ran {count(used.experiments, 'experiment')} (stop.experiments)"
    if stop.hours and used.since and rows.now() - used.since.astimezone() >= timedelta(hours=stop.hours):
        return f"ran for {stop.hours:g} hours (stop.hours)"
    if used.without_gain >= stop.without_gain:
        return f"{count(used.without_gain, 'experiment')} without a gain (stop.without_gain)"
    return None


def is_stuck(project: Project, past: Past) -> bool:
    """Whether it keeps failing on the same files, or changing nothing."""
    if past.streak < project.stuck.after or stop_reason(project, past):
        return False
    if project.has_finite_work:
        return False
    return not (past.streak_files and _is_scope_one_file(project))  # There, every change is to the same file.


def is_recorded_done(project: Project, past: Past) -> bool:
    """Whether the log says that it is done, under today's stop rules."""
    return past.done is not None and past.done.conditions == digests.stop_conditions(project)


def is_advancing(project: Project, past: Past) -> bool:
    """Whether a done project is running the experiments that `auto_advance` granted it."""
    return project.auto_advance and past.watch.granted > 0 and is_recorded_done(project, past)


def has_reached_target(project: Project, past: Past) -> bool:
    target = project.metric.target
    latest = past.segment.latest
    baseline = past.segment.baseline
    if target is None or latest is None or baseline is None:
        return False
    if baseline.commands != digests.evaluation(project):
        return False
    if project.direction == Direction.LOWER:
        return latest <= target
    return latest >= target


def _describe_streak(past: Past) -> str:
    experiments = count(past.streak, "experiment")
    if not past.streak_files:
        return f"the last {experiments} changed nothing"
    return f"the last {experiments} failed, all changing {listing(past.streak_files)}"


def _is_scope_one_file(project: Project) -> bool:
    if len(project.scope) != 1:
        return False
    return os.path.isfile(os.path.join(project.path, project.scope[0].lstrip("/")))
