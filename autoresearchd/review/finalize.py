"""Splitting merged experiments into branches for pull requests. Until all have passed, none is made."""

from msgspec import Struct

from autoresearchd.base import locks, paths, signals
from autoresearchd.base.errors import Failure, UsageError
from autoresearchd.base.text import count, one_line, printable, slug
from autoresearchd.log import rows, wording
from autoresearchd.log.fold.segment import Segment
from autoresearchd.loop import census
from autoresearchd.loop.attempt import Dropped
from autoresearchd.loop.census import Census
from autoresearchd.loop.duel import duel
from autoresearchd.loop.job import Job
from autoresearchd.loop.runner import RunFailed
from autoresearchd.review import wins
from autoresearchd.workspace.workspace import CommandFailed

_NONE_MADE = "No branch was made."


class Branch(Struct):
    name: str
    base: str
    commit: str
    experiments: list[int]
    files: list[str]
    metric: rows.Measurement | None = None


def finalize(job: Job, base: str | None, joins: list[set[int]], *, measure: bool) -> list[Branch]:
    kept, base = _subject(job, base)
    if unknown := sorted(set().union(*joins) - {row.id for row in kept}):
        raise UsageError(f"--join names #{unknown[0]}, which is not among {wording.ids(row.id for row in kept)}.")
    with wins.beside_worker(job) as aside:
        branches = [_build(job, aside, group, base) for group in _groups(job, kept, joins)]
        new = [branch for branch in branches if not _exists(job, branch)]
        for branch in branches:
            try:
                branch.metric = _measure(aside, branch, job.past.segment, measure=measure)
            except (RunFailed, Dropped, CommandFailed) as failure:
                raise Failure(_explain(job, branch, failure)) from None
    with signals.deferred():
        job.repository.git(
            "update-ref", "--stdin", stdin="".join(f"create refs/heads/{each.name} {each.commit}\n" for each in new)
        )
    return branches


def _subject(job: Job, named: str | None) -> tuple[list[rows.Experiment], str]:
    """By default, the experiments that no remote has yet, and the commit on which the first of them was made."""
    repository = job.repository
    base = named and repository.git.maybe("rev-parse", "--verify", "-q", "--end-of-options", named + "^{commit}")
    if named and not base:
        raise UsageError(f"--base {one_line(named)} is no commit of {paths.shorten(repository.root)}.")
    winners = wins.standing(job, base or "--remotes")
    kept = [row for row in winners.rows if row.status == "keep"]
    if winners.missing:
        job.progress.note(f"left out, as reverted, reworded or gone from the branch: {wording.ids(winners.missing)}")
    if not kept:
        held = " Accept its held winners first." * bool(job.past.held)
        where = f"that {one_line(named)} lacks" if named else "that is not pushed yet"
        raise Failure(
            f"{job.name} has no merged experiment {where}.{held} See `{wording.command('log', job.project)}`."
        )
    base = base or winners.ground
    if repository.has_remote() and (beneath := int(repository.git("rev-list", "--count", base, "--not", "--remotes"))):
        job.progress.note(
            f"the base holds {count(beneath, 'unpushed commit')}, which a pull request would too; see --base"
        )
    return kept, base


def _groups(job: Job, kept: list[rows.Experiment], joins: list[set[int]]) -> list[list[rows.Experiment]]:
    """Those that share a file stay together, and so do those that the user has joined."""
    by_file: dict[str, set[int]] = {}
    for row in kept:
        for path in job.repository.changed(row.base, row.commit or ""):
            by_file.setdefault(path, set()).add(row.id)
    groups: list[set[int]] = []
    for tied in (*by_file.values(), *joins):
        groups = [
            *(group for group in groups if not group & tied),
            tied.union(*(group for group in groups if group & tied)),
        ]
    return [[row for row in kept if row.id in group] for group in sorted(groups, key=min)]


def _build(job: Job, aside: Job, group: list[rows.Experiment], base: str) -> Branch:
    try:
        commit = wins.replay(aside, group, base)
    except wins.Conflict as conflict:
        advice = "It builds on a commit of yours: name a --base that has it."
        raise Failure(f"{conflict} does not apply to {base[:7]}. {advice} {_NONE_MADE}") from None
    title = f"{group[0].id}-{slug(group[0].description, 40)}".rstrip("-")
    name = _folder(job) + title
    return Branch(
        name, base, commit, [row.id for row in group], [*map(printable, job.repository.changed(base, commit))]
    )


def _folder(job: Job) -> str:
    """git cannot have a branch, and a folder of branches by the same name."""
    folder = f"autoresearch/{slug(job.name, 40) or paths.tag(job.name)}"
    is_taken = any(map(job.repository.find_tip, ("autoresearch", folder)))
    return folder.replace("/", "-") + "-" if is_taken else folder + "/"


def _exists(job: Job, branch: Branch) -> bool:
    """One that an earlier run made with the same content is left as it is. No other is ever moved."""
    repository = job.repository
    if (tip := repository.find_tip(branch.name)) is None:
        return False
    if repository.tree(tip) != repository.tree(branch.commit):
        raise Failure(f"The branch {branch.name} exists, with other content. Rename or delete it. {_NONE_MADE}")
    branch.commit = tip
    return True


def _measure(job: Job, branch: Branch, segment: Segment, *, measure: bool) -> rows.Measurement | None:
    if job.project.mode in ("improve", "judge"):
        with duel(job, segment, branch.name) as both:
            if not (measure and job.project.measured):
                both.require_passing(branch.commit)
                return None
            both.enter("base", branch.base)
            both.enter("candidate", branch.commit)
            return both.estimate()
    job.progress.phase("measuring", f"{branch.name}: counting errors")
    with locks.hold(locks.MEASURE):  # In these modes commands may fail, as long as nothing gets worse.
        before, after = (_census(job, commit) for commit in (branch.base, branch.commit))
    census.require_no_regression(before, after)
    return census.measurement("errors", len(before.errors), len(after.errors), 2) if before.runs else None


def _census(job: Job, commit: str) -> Census:
    with job.workspace.worktree("run-0000-a", commit) as place:
        return Census(job, place)


def _explain(job: Job, branch: Branch, failure: Exception) -> str:
    if isinstance(failure, RunFailed) and failure.side == "base":
        return f"The common base, {branch.base[:7]}, fails. Name another with --base. {_NONE_MADE}\n{failure}"
    advice = (
        "If it needs another experiment, keep them together: "
        f"{wording.command('finalize', job.project, f'--join {branch.experiments[0]},ID')}"
    )
    return f"{branch.name} fails on its own. {advice}\n{_NONE_MADE}\n{failure}"
