"""Whether a project's history lets it go on: the stuck rule, the stop rules, pauses and blocks."""

import hashlib
import os
import shlex
from dataclasses import dataclass

import msgspec

from autoresearchd.config.schema import Project
from autoresearchd.ledger import rows, wording
from autoresearchd.ledger.history import Past
from autoresearchd.state import paths
from autoresearchd.state.text import count, listing

MOST_HELD = 10

_COUNTED = {
    "kept": "keep",
    **{word: word for word in ("held", "rejected", "reverted", "confirmed", "disproven", "inconclusive")},
    "in error": "error",
}


@dataclass(frozen=True)
class Standing:
    """A state of `status`, why the project is in it, and the command that moves it on."""

    state: str
    detail: str = ""
    command: str = ""
    summary: str = ""  # For a project that is done: what came of it.


def halt(project: Project, past: Past) -> Standing | None:
    """Why no experiment should start, as far as the log can tell."""
    resume = command("resume", project)
    if past.paused:
        return Standing("paused", past.paused, resume)
    if past.block:
        return Standing("blocked", past.block.detail, resume)
    if (reason := stop_reason(project, past)) and not is_advancing(project, past):
        return Standing("done", reason, resume, summary(project, past))
    if is_stuck(project, past):
        detail = f"the last {count(past.streak, 'experiment')} failed, all changing {listing(past.streak_files)}"
        return Standing("stuck", detail, command("answer", project, "more-time | narrow DIR | skip | continue"))
    if len(past.held) >= MOST_HELD:
        accept = command("accept", project, str(past.held[-1].id))
        return Standing("waiting", f"{len(past.held)} winners are held and none can be added", accept)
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
    return past.done is not None and past.done.conditions == stop_conditions(project)


def stop_conditions(project: Project) -> str:
    """Changes with every key by which a user would let a done project go on."""
    agent = project.agent
    return digest(project.stop, project.metric.target, agent.kind, agent.parameters, evaluation_digest(project))


def is_advancing(project: Project, past: Past) -> bool:
    """Is a done project running the experiments that `auto_advance` granted it?"""
    return project.auto_advance and past.watch.granted > 0 and is_recorded_done(project, past)


def next_idea(project: Project, past: Past) -> int | None:
    """When the loop must change course, the ideas of the agents that led it there are passed over."""
    audit = past.findings.audit
    is_assigned = project.is_sweep or (project.mode == "security" and not (audit and audit.threat_model))
    waiting = [] if is_assigned else past.waiting_ideas()
    return waiting[0].id if waiting and (waiting[0].by is None or not past.memory.course()) else None


def best(project: Project, past: Past) -> rows.Experiment | None:
    """The winner with the best reading under the present evaluation, of those that still stand."""
    baseline, sign = past.segment.baseline, 1 if project.direction == "lower" else -1
    standing = [row for row in past.wins if row.status in rows.WON and baseline and row.segment == baseline.segment]
    return min(reversed(standing), key=lambda row: sign * row.metric.after if row.metric else 0, default=None)


def summary(project: Project, past: Past) -> str:
    """The baseline, the best and the counts."""
    outcomes, baseline = past.memory.outcomes, past.segment.baseline
    counts = {word: outcomes.get(status, 0) for word, status in _COUNTED.items()}
    counts = {**counts, "discarded": past.experiments - sum(counts.values())}
    always = ["confirmed"] if project.is_inquiry else ["kept", "discarded"]
    told = ", ".join(f"{number} {word}" for word, number in counts.items() if number or word in always)
    lines = [f"{count(past.experiments, 'experiment')}: {told}; ${past.spent_usd:.2f} spent"]
    if project.is_inquiry:
        lines += past.findings.summary()
    elif baseline and past.segment.first is not None and baseline.commands == evaluation_digest(project):
        winner, first = best(project, past), wording.number(past.segment.first, baseline.unit)
        top = f"{wording.number(winner.metric.after, baseline.unit)} (#{winner.id})" if winner and winner.metric else ""
        since = ", since the evaluation last changed" * any(0 < row.segment < baseline.segment for row in past.wins)
        lines.insert(0, f"{project.label}: baseline {first}, best {top or first + ' (no gain)'}{since}")
    if heading := caveat(past, project):
        lines.insert(
            0,
            heading + f"; all are in {paths.shorten(paths.multiverse_file(project.name))}" * bool(past.specifications),
        )
    return "\n".join(lines)


def caveat(past: Past, project: Project | None = None) -> str:
    """What must head every report on a project that has picked among analyses."""
    is_exploratory = past.specifications or (project and project.integrity == "exploratory")
    return wording.exploratory(past.specifications) if is_exploratory else ""


def command(verb: str, project: Project, rest: str = "") -> str:
    return f"autoresearchd {verb} {shlex.quote(project.name)} {rest}".rstrip()


def evaluation_digest(project: Project) -> str:
    """Changes with every key that changes what is measured or what a baseline proves."""
    metric = project.metric
    return digest(
        (project.benchmarks, project.holdout, project.setup, project.copy, project.link, project.verify_isolation),
        (metric.name, metric.command, metric.pattern, metric.direction, metric.bounds, metric.slow),
        (project.scope, project.frozen, project.unfrozen, [guard.name for guard in project.guards]),
        *(
            []
            if project.mode == "improve"
            else [project.mode, project.goal if project.mode != "fix" else "", project.criteria, project.cases]
        ),
    )


def digest(*values: object) -> str:
    return hashlib.sha256(msgspec.json.encode(values)).hexdigest()[:16]


def has_reached_target(project: Project, past: Past) -> bool:
    target, latest, baseline = project.metric.target, past.segment.latest, past.segment.baseline
    if target is None or latest is None or baseline is None or baseline.commands != evaluation_digest(project):
        return False
    return latest <= target if project.direction == "lower" else latest >= target
