"""What a report says, whatever its form."""

from collections import defaultdict
from datetime import datetime

from msgspec import Struct, structs

from autoresearchd.base.text import headline
from autoresearchd.config.schema import Config, Project
from autoresearchd.gate import quota
from autoresearchd.log import reader, rows
from autoresearchd.log.fold.past import Past
from autoresearchd.log.log import Log
from autoresearchd.log.words import Reason, Status
from autoresearchd.review import saved_total
from autoresearchd.review.saved_total import Total
from autoresearchd.stats.comparison import Direction
from autoresearchd.views.report import second_tries
from autoresearchd.views.report.second_tries import Superseded
from autoresearchd.views.status import inquiry, status
from autoresearchd.views.status.needs import Need
from autoresearchd.views.status.project import ProjectStatus

ByProject = dict[str, list[rows.Experiment]]

_MOST_EXAMPLES = 5  # Of each way to fail.

_MEANINGS: dict[str, str] = {
    Reason.NOT_BETTER: "no gain was shown",
    Reason.UNDECIDED: "not decided in the time, and may be tried again with `autoresearchd retry`",
    Reason.WORSE: "measured worse",
    Reason.NO_CHANGE: "the agent changed nothing",
    Reason.CHECKS_FAILED: "broke a check",
    Reason.METRIC_ERROR: "gave no reading that could be trusted",
    Reason.TIMEOUT: "ran past the time limit",
    Reason.FROZEN_PATH: "changed the evaluation",
    Reason.OUT_OF_SCOPE: "left the scope",
    Reason.TOO_LARGE: "changed too much",
    Reason.SUPPRESSION: "hid an error",
    Reason.DUPLICATE: "had been tried",
    Reason.GUARD_FAILED: "cost too much of a guarded number",
    Reason.HOLDOUT_FAILED: "did not gain on held-out cases",
    Reason.BEHAVIOUR_CHANGED: "gave another output than the old code",
    Reason.CRITIC_BLOCKED: "the critic objected",
    Reason.CONFLICT: "conflicted with newer commits",
    Status.REJECTED: "you rejected it",
    Status.REVERTED: "you reverted it",
}


class Failures(Struct):
    """The experiments that failed in one way."""

    reason: str
    meaning: str
    count: int
    latest: list[rows.Experiment]


class Chapter(Struct):
    """The part of a report that is about one project."""

    name: str
    mode: str
    state: str
    detail: str
    caveat: str
    direction: Direction
    experiments: int
    total: Total | None  # None where there is nothing to add up.
    unpushed: int | None
    held: list[rows.Experiment]
    wins: list[rows.Experiment]
    failures: list[Failures]
    superseded: list[Superseded]  # These are not among the failures.
    follow_ups: list[str]
    coverage: list[str]
    findings: list[rows.Finding]
    cost_usd: float
    cost_per_win_usd: float | None

    @property
    def won(self) -> int:
        return len(self.wins) + len(self.held)


class Digest(Struct):
    time: datetime
    needs: list[Need]
    projects: list[Chapter]
    is_on_subscription: bool  # Every one of these projects.
    removed: list[str]  # Projects that the log has and the config has not. They get a chapter only if named.


def gather(config: Config, only: str | None, fresh: dict[str, Total]) -> tuple[Digest, ByProject]:
    """Make the digest of all projects, or of `only` one, and return it with the experiments that it is made from.

    `fresh` has the totals that were just measured, or tried.
    """
    log = Log()
    experiments = _by_project(reader.experiments(reader.Cursor(), only))
    removed = [name for name in experiments if not config.project(name)]
    chosen = structs.replace(config, projects=_chosen_projects(config, only, log))
    digest = _digest(chosen, log, experiments, fresh)
    if not only:
        digest.removed = removed
    elif only in removed:
        _mark_as_removed(digest)
    return digest, experiments


def _by_project(experiments: list[rows.Experiment]) -> ByProject:
    groups: ByProject = defaultdict(list)
    for row in experiments:
        groups[row.project].append(row)
    return groups


def _chosen_projects(config: Config, only: str | None, log: Log) -> list[Project]:
    if not only:
        return config.projects
    if project := config.project(only):
        return [project]
    return [Project(path=log.past(only).path, name=only)]  # Only the log knows of it.


def _digest(config: Config, log: Log, experiments: ByProject, fresh: dict[str, Total]) -> Digest:
    now = inquiry.gather(config, log)
    chapters = []
    for project, shown in zip(config.projects, now.projects, strict=True):
        name = project.name
        chapters.append(_chapter(project, log.past(name), shown, experiments[name], fresh.get(name)))
    return Digest(
        time=rows.now(),
        needs=status.needs_in_order(now),
        projects=chapters,
        is_on_subscription=bool(chapters) and all(quota.applies_to(project.agent) for project in config.projects),
        removed=[],
    )


def _mark_as_removed(digest: Digest) -> None:
    """Take back what a digest says of a project that the config no longer has, and that so cannot be known."""
    [chapter] = digest.projects
    chapter.state = "removed"
    chapter.detail = "no longer in the config"
    digest.needs = []
    digest.is_on_subscription = False


def _chapter(
    project: Project, past: Past, shown: ProjectStatus, experiments: list[rows.Experiment], fresh: Total | None
) -> Chapter:
    superseded = second_tries.superseded(experiments)
    replaced = {each.id for each in superseded}
    chapter = Chapter(
        name=project.name,
        mode=shown.mode,
        state=shown.state,
        detail=headline(shown.detail),
        caveat=shown.caveat,
        direction=project.direction,
        experiments=len(experiments),
        total=None,
        unpushed=shown.unpushed,
        held=[row for row in experiments if row.status == Status.HELD],
        wins=[row for row in experiments if row.status == Status.KEEP],
        failures=_failures([row for row in experiments if row.id not in replaced]),
        superseded=superseded,
        follow_ups=shown.follow_ups,
        coverage=past.findings.summary() if project.makes_findings else [],
        findings=[known.finding for known in past.findings.unresolved()],
        cost_usd=round(sum((row.cost_usd for row in experiments), 0.0), 6),
        cost_per_win_usd=None,
    )
    if chapter.won:
        chapter.total = fresh or _known_total(project, past)
        chapter.cost_per_win_usd = round(chapter.cost_usd / chapter.won, 6)
    return chapter


def _known_total(project: Project, past: Past) -> Total | None:
    """Give the total gain as it was last measured, or say why there is none."""
    if not project.has_metric:
        if project.cases:
            return Total("a model would have to be paid to measure it")
        return None
    if saved := saved_total.measured(project, past):
        return saved
    hint = "`autoresearchd report --measure` measures it"
    if past.segment.is_slow:
        return Total(f"the metric is slow; {hint}")
    return Total(hint)


def _failures(experiments: list[rows.Experiment]) -> list[Failures]:
    """Group the experiments that failed by the way in which they did, the commonest first."""
    groups: dict[str, list[rows.Experiment]] = defaultdict(list)
    for row in experiments:
        if row.status.is_taken_back:
            groups[row.status].append(row)
        elif not row.status.is_win and row.status != Status.FINDING:
            groups[row.reason].append(row)
    failures = [
        Failures(reason, _meaning(reason, group[0].status), len(group), group[-_MOST_EXAMPLES:])
        for reason, group in groups.items()
    ]
    return sorted(failures, key=lambda each: -each.count)


def _meaning(reason: str, status: Status) -> str:
    if status == Status.ERROR:
        return "an error, which says nothing about the idea"
    return _MEANINGS.get(reason, "failed a check")
