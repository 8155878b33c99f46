"""What a report says, whatever its form."""

from collections import Counter, defaultdict
from datetime import datetime

from msgspec import Struct, structs

from autoresearchd.config.schema import Config, Project
from autoresearchd.gate import quota
from autoresearchd.log import reader, rows
from autoresearchd.log.fold.history import Past
from autoresearchd.log.log import Log
from autoresearchd.review import saved_total
from autoresearchd.review.saved_total import Total
from autoresearchd.views.status import status
from autoresearchd.views.status.needs import Need

_EXAMPLES = 5  # Of each way to fail.

_MEANINGS = {
    "not_better": "no gain was shown",
    "worse": "measured worse",
    "no_change": "the agent changed nothing",
    "checks_failed": "broke a check",
    "metric_error": "gave no reading that could be trusted",
    "timeout": "ran past the time limit",
    "frozen_path": "changed the evaluation",
    "out_of_scope": "left the scope",
    "too_large": "changed too much",
    "suppression": "hid an error",
    "duplicate": "had been tried",
    "guard_failed": "cost too much of a guarded number",
    "holdout_failed": "did not gain on held-out cases",
    "critic_blocked": "the critic objected",
    "conflict": "conflicted with newer commits",
    "rejected": "you rejected it",
    "reverted": "you reverted it",
}


class Failures(Struct):
    reason: str
    meaning: str
    count: int
    latest: list[rows.Experiment]


class Chapter(Struct):
    name: str
    mode: str
    state: str
    detail: str
    caveat: str
    direction: str
    experiments: int
    total: Total | None  # None where there is nothing to add up.
    unpushed: int | None
    held: list[rows.Experiment]
    wins: list[rows.Experiment]
    failures: list[Failures]
    coverage: list[str]
    findings: list[rows.Finding]
    cost_usd: float
    cost_per_win_usd: float | None


class Digest(Struct):
    time: datetime
    needs: list[Need]
    projects: list[Chapter]
    is_on_subscription: bool  # Every one of these projects.
    removed: list[str]  # Projects that the log has and the config has not. They get a chapter only if named.


def gather(
    config: Config, only: str | None, fresh: dict[str, Total]
) -> tuple[Digest, dict[str, list[rows.Experiment]]]:
    """The digest, and each project's experiments. `fresh` has the totals that were just measured, or tried."""
    log, closed = Log(), defaultdict(list)
    for row in reader.experiments(reader.Cursor(), only):
        closed[row.project].append(row)
    removed = [name for name in closed if not config.project(name)]
    projects = [project for project in config.projects if only in (None, project.name)]
    if only and not projects:
        projects = [Project(path=log.past(only).path, name=only)]
    now = status.gather(config := structs.replace(config, projects=projects), log)
    status.count_unpushed(config, now)
    if only in removed:
        now.projects[0].state, now.projects[0].detail, now.projects[0].needs = "removed", "no longer in the config", []
    chapters = [
        _chapter(project, log.past(project.name), shown, closed[project.name], fresh.get(project.name))
        for project, shown in zip(projects, now.projects, strict=True)
    ]
    is_covered = {quota.binds(project.agent) for project in projects} == {True} and only not in removed
    return Digest(rows.now(), status.in_order(now), chapters, is_covered, [] if only else removed), closed


def _chapter(
    project: Project, past: Past, shown: status.ProjectStatus, closed: list[rows.Experiment], total: Total | None
) -> Chapter:
    won = [row for row in closed if row.status in rows.WON]
    cost = round(sum((row.cost_usd for row in closed), 0.0), 6)
    return Chapter(
        name=project.name,
        mode=shown.mode,
        state=shown.state,
        detail=shown.detail.split("\n")[0],
        caveat=shown.caveat,
        direction=project.direction,
        experiments=len(closed),
        total=(total or _known_total(project, past)) if won else None,
        unpushed=shown.unpushed,
        held=[row for row in won if row.status == "held"],
        wins=[row for row in won if row.status == "keep"],
        failures=_failures(closed),
        coverage=past.findings.summary() if project.makes_findings else [],
        findings=[each.finding for each in past.findings.unresolved()],
        cost_usd=cost,
        cost_per_win_usd=round(cost / len(won), 6) if won else None,
    )


def _known_total(project: Project, past: Past) -> Total | None:
    if project.mode != "improve":
        return Total("a model would have to be paid to measure it") if project.cases else None
    return saved_total.measured(project, past) or Total(
        f"{'the metric is slow; ' * past.segment.is_slow}`autoresearchd report --measure` measures it"
    )


def _failures(closed: list[rows.Experiment]) -> list[Failures]:
    groups: dict[str, list[rows.Experiment]] = defaultdict(list)
    for row in closed:
        if row.status not in (*rows.WON, "finding"):
            groups[row.status if row.status in rows.TAKEN_BACK else row.reason].append(row)
    sizes = Counter({reason: len(group) for reason, group in groups.items()})
    return [
        Failures(
            reason,
            _MEANINGS.get(reason, "an error, which says nothing about the idea"),
            size,
            groups[reason][-_EXAMPLES:],
        )
        for reason, size in sizes.most_common()
    ]
