"""Whether a project's history lets it go on: the stuck rule, the stop rules, pauses and blocks."""

import os

from autoresearchd.base.text import count, listing
from autoresearchd.config import digests
from autoresearchd.config.schema import Project
from autoresearchd.log import rows, summary, wording
from autoresearchd.log.fold.history import Past
from autoresearchd.log.situation import Situation, State

MOST_HELD = 10


def halt(project: Project, past: Past) -> Situation | None:
    """Why no experiment should start, as far as the log can tell."""
    resume = wording.command("resume", project)
    if past.paused:
        return Situation(State.PAUSED, past.paused, resume)
    if past.block:
        return Situation(State.BLOCKED, past.block.detail, resume)
    if (reason := stop_reason(project, past)) and not is_advancing(project, past):
        return Situation(State.DONE, reason, resume, summary.describe(project, past))
    if is_stuck(project, past):
        detail = f"the last {count(past.streak, 'experiment')} failed, all changing {listing(past.streak_files)}"
        return Situation(
            "stuck", detail, wording.command("answer", project, "more-time | narrow DIR | skip | continue")
        )
    if len(past.held) >= MOST_HELD:
        accept = wording.command("accept", project, str(past.held[-1].id))
        return Situation(State.WAITING, f"{len(past.held)} winners are held and none can be added", accept)
    return None


def is_stuck(project: Project, past: Past) -> bool:
    if past.streak < project.stuck.after or project.is_sweep or stop_reason(project, past):
        return False
    return len(project.scope) != 1 or not os.path.isfile(os.path.join(project.path, project.scope[0].lstrip("/")))


def stop_reason(project: Project, past: Past) -> str | None:
    used, stop = past.allowance, project.stop
    if is_recorded_done(project, past) and past.done:
        return past.done.detail
    if has_reached_target(project, past):
        return f"reached metric.target: {project.metric.label} is {past.segment.latest:g}"
    if stop.experiments and used.experiments >= stop.experiments:
        return f"ran {count(used.experiments, 'experiment')} (stop.experiments)"
    if stop.hours and used.since and (rows.now() - used.since.astimezone()).total_seconds() >= stop.hours * 3600:
        return f"ran for {stop.hours:g} hours (stop.hours)"
    if used.without_gain >= stop.without_gain:
        return f"{count(used.without_gain, 'experiment')} without a gain (stop.without_gain)"
    return None


def is_recorded_done(project: Project, past: Past) -> bool:
    return past.done is not None and past.done.conditions == digests.stop_conditions(project)


def is_advancing(project: Project, past: Past) -> bool:
    """Is a done project running the experiments that `auto_advance` granted it?"""
    return project.auto_advance and past.watch.granted > 0 and is_recorded_done(project, past)


def next_idea(project: Project, past: Past) -> int | None:
    """When the loop must change course, the ideas of the agents that led it there are passed over."""
    audit = past.findings.audit
    is_assigned = project.is_sweep or (project.mode == "security" and not (audit and audit.threat_model))
    waiting = [] if is_assigned else past.waiting_ideas()
    return waiting[0].id if waiting and (waiting[0].by is None or not past.memory.course()) else None


def has_reached_target(project: Project, past: Past) -> bool:
    target, latest, baseline = project.metric.target, past.segment.latest, past.segment.baseline
    if target is None or latest is None or baseline is None or baseline.commands != digests.evaluation(project):
        return False
    return latest <= target if project.direction == "lower" else latest >= target
