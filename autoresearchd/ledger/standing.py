"""Whether a project's history lets it go on: the stuck rule, the stop rules, pauses and blocks."""

import hashlib
import os
import shlex
from dataclasses import dataclass

import msgspec

from autoresearchd.config.schema import Project
from autoresearchd.ledger import rows
from autoresearchd.ledger.history import Past
from autoresearchd.state.text import count, listing

MOST_HELD = 10


@dataclass(frozen=True)
class Standing:
    """A state of `status`, why the project is in it, and the command that moves it on."""

    state: str
    detail: str = ""
    command: str = ""


def halt(project: Project, past: Past) -> Standing | None:
    """Why no experiment should start, as far as the log can tell."""
    resume = command("resume", project)
    if past.paused:
        return Standing("paused", past.paused, resume)
    if past.block:
        return Standing("blocked", past.block.detail, resume)
    if reason := stop_reason(project, past):
        return Standing("done", reason, resume)
    if is_stuck(project, past):
        detail = f"the last {count(past.streak, 'experiment')} failed, all changing {listing(past.streak_files)}"
        return Standing("stuck", detail, command("answer", project, "more-time | narrow DIR | skip | continue"))
    if len(past.held) >= MOST_HELD:
        accept = command("accept", project, str(past.held[-1].id))
        return Standing("waiting", f"{len(past.held)} winners are held and none can be added", accept)
    return None


def is_stuck(project: Project, past: Past) -> bool:
    if past.streak < project.stuck.after:
        return False
    return len(project.scope) != 1 or not os.path.isfile(os.path.join(project.path, project.scope[0].lstrip("/")))


def stop_reason(project: Project, past: Past) -> str | None:
    used, stop = past.allowance, project.stop
    if has_reached_target(project, past):
        return f"reached metric.target: {project.metric.label} is {past.segment.latest:g}"
    if stop.experiments and used.experiments >= stop.experiments:
        return f"ran {count(used.experiments, 'experiment')} (stop.experiments)"
    if stop.hours and used.since and (rows.now() - used.since.astimezone()).total_seconds() >= stop.hours * 3600:
        return f"ran for {stop.hours:g} hours (stop.hours)"
    if used.without_gain >= stop.without_gain:
        return f"{count(used.without_gain, 'experiment')} without a gain (stop.without_gain)"
    return None


def command(verb: str, project: Project, rest: str = "") -> str:
    return f"autoresearchd {verb} {shlex.quote(project.name)} {rest}".rstrip()


def evaluation_digest(project: Project) -> str:
    """Changes with every key that changes what is measured or what a baseline proves."""
    metric = project.metric
    return digest(
        (project.benchmarks, project.holdout, project.setup, project.copy, project.link, project.verify_isolation),
        (metric.name, metric.command, metric.pattern, metric.direction, metric.bounds, metric.slow),
        (project.scope, project.frozen, project.unfrozen, [guard.name for guard in project.guards]),
    )


def digest(*values: object) -> str:
    return hashlib.sha256(msgspec.json.encode(values)).hexdigest()[:16]


def has_reached_target(project: Project, past: Past) -> bool:
    target, latest, baseline = project.metric.target, past.segment.latest, past.segment.baseline
    if target is None or latest is None or baseline is None or baseline.commands != evaluation_digest(project):
        return False
    return latest <= target if project.direction == "lower" else latest >= target
