"""Checks the log against the saved samples and git, trusting none of the verdicts in it."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from msgspec import Struct

from autoresearchd.base import locks
from autoresearchd.base.errors import Failure
from autoresearchd.base.text import one_line
from autoresearchd.config.schema import Config
from autoresearchd.git.repository import Repository
from autoresearchd.log import reader, records, rows
from autoresearchd.stats.comparison import Outcome, alike
from autoresearchd.stats.sequential import decide

_OUTCOMES = {"improved": ("better",), "simpler": ("no_worse", "better")}


class Finding(Struct):
    project: str
    id: int | None
    message: str

    def __str__(self) -> str:
        return f"{self.project}{'' if self.id is None else f' #{self.id}'}: {self.message}"


class Audit(Struct):
    ok: bool = True
    experiments: int = 0
    problems: list[Finding] = []
    notes: list[Finding] = []

    def fail(self, project: str, number: int | None, message: str) -> None:
        self.ok = False
        self.problems.append(Finding(project, number, message))

    def note(self, project: str, number: int | None, message: str) -> None:
        self.notes.append(Finding(project, number, message))


def audit(config: Config | None, only: str | None = None) -> Audit:
    result, cursor = Audit(), reader.Cursor()
    logged: dict[str, list[rows.Known]] = defaultdict(list)
    for row in cursor.advance():
        if only in (None, row.project) and isinstance(row, rows.Start | rows.Outcome | rows.Resolution):
            logged[row.project].append(row)
    if damage := cursor.damage():
        result.note("log", None, damage)
    for name, own in logged.items():
        _check_ids(result, name, own)
        closed = reader.fold_experiments(own)
        result.experiments += len(closed)
        for row in closed:
            for message in _against_samples(row):
                result.fail(name, row.id, message)
        project = config.project(name) if config else None
        path = project.path if project else next((row.path for row in reversed(own) if isinstance(row, rows.Start)), "")
        try:
            _History(result, Repository(path), name, own).check(closed)
        except Failure as error:
            result.note(name, None, f"not checked against git: {error}")
    return result


def _check_ids(result: Audit, name: str, own: list[rows.Known]) -> None:
    starts = Counter(row.id for row in own if isinstance(row, rows.Start))
    ends = Counter(row.id for row in own if isinstance(row, rows.Experiment))
    numbers = sorted(starts.keys() | ends.keys())
    for before, number in zip([0, *numbers], numbers, strict=False):
        if number != before + 1:
            result.fail(name, before + 1, f"is missing: the ids go from {before} to {number}")
        if (starts[number], ends[number]) == (1, 0) and number == numbers[-1]:
            is_live = locks.is_held(locks.of_project(name))
            result.note(name, number, "is running" if is_live else "was cut short; the next start closes it")
        elif (starts[number], ends[number]) != (1, 1):
            result.fail(
                name, number, f"has {starts[number]} start rows and {ends[number]} experiment rows, not one of each"
            )


def _against_samples(row: rows.Experiment) -> Iterator[str]:
    if row.status not in rows.WON:
        return
    comparisons = records.comparisons(row.project, row.id)
    if not comparisons:
        yield f"is {row.status}, but has no samples"
        return
    for comparison in comparisons:
        if comparison.base != row.base:
            yield f"its {comparison.series} samples are of another base"
        elif comparison.inconclusive and not _has_earlier_win(comparison, comparisons):
            yield f"is {row.status} ({row.reason}), but its {comparison.series} samples show no win"
        elif comparison.series in ("metric", "holdout"):
            yield from _against_statistics(row, comparison)
        elif not _is_win(row, comparison):
            yield f"is {row.status} ({row.reason}), but its {comparison.series} samples show no win"


def _against_statistics(row: rows.Experiment, comparison: records.Comparison) -> Iterator[str]:
    decision, metric = decide(comparison.pairs(), comparison.noise, comparison.rule), row.metric
    is_allowed = decision.outcome in _OUTCOMES.get(row.reason, ())
    if comparison.inconclusive:
        is_allowed = decision.outcome != Outcome.WORSE
    if not is_allowed:
        yield f"is {row.status} ({row.reason}), but its {comparison.series} samples say {decision.outcome}"
    elif (
        comparison.series == "metric"
        and not _is_superseded(row, comparison)
        and not (
            metric
            and alike(decision.before, metric.before)
            and alike(decision.after, metric.after)
            and decision.runs == metric.runs
        )
    ):
        yield "its before, after or runs do not follow from its samples"


def _has_earlier_win(inconclusive: records.Comparison, comparisons: list[records.Comparison]) -> bool:
    """Whether samples from an earlier base stand beside those that neither showed nor ruled out the gain."""
    return any(each.series == inconclusive.series and each.judged_on for each in comparisons)


def _is_superseded(row: rows.Experiment, comparison: records.Comparison) -> bool:
    """Whether the row's figures come from later samples than these."""
    later = [each for each in records.comparisons(row.project, row.id) if each.inconclusive]
    return bool(comparison.judged_on) and any(each.series == comparison.series for each in later)


def _is_win(row: rows.Experiment, comparison: records.Comparison) -> bool:
    """For votes and counts, which have no noise to allow for."""
    pairs = comparison.pairs()
    if comparison.series == "judge":
        return pairs == [(0, 1)] * rows.VOTES
    if comparison.series == "review":
        return row.basis == "unverified"
    if comparison.series == "reproduction" and not pairs:  # Nothing was measured.
        return row.repairs is not None
    stages = [comparison.pairs(stage) for stage in comparison.samples[0].guards] if pairs else []
    return len(pairs) >= 2 and any(all(after < before for before, after in counts) for counts in [pairs, *stages])


class _History:
    """One project's rows against its repository."""

    def __init__(self, result: Audit, repository: Repository, name: str, own: list[rows.Known]) -> None:
        self._result, self._repository, self._name = result, repository, name
        self._landings: dict[int, set[str]] = defaultdict(set)
        for row in own:
            if isinstance(row, rows.Landing):
                self._landings[row.id].add(row.commit or "")
        self._by_user = {row.id for row in own if isinstance(row, rows.Resolution) and row.by_user}
        self._open = {row.id for row in own if isinstance(row, rows.Start)}
        self._open -= {row.id for row in own if isinstance(row, rows.Experiment)}

    def check(self, closed: list[rows.Experiment]) -> None:
        default = self._repository.default_branch()
        for branch in {row.branch or default for row in closed} or {default}:
            tip = self._repository.find_tip(branch)
            commits = set(self._repository.git("rev-list", tip).split()) if tip else set()
            for row in closed:
                if (row.branch or default) == branch:
                    self._check_row(row, branch, commits)
            if tip:
                self._check_unlogged(tip, branch, closed)

    def _check_row(self, row: rows.Experiment, branch: str, commits: set[str]) -> None:
        result, commit = self._result, row.commit or ""
        is_on_branch, merged = commit in commits, commits & {commit, *self._landings[row.id]}
        if row.status == "keep" and row.id in self._by_user:
            result.note(row.project, row.id, f"you put it on {branch} yourself, so its commit is not checked")
        elif row.status in ("discard", "error") and merged:
            result.fail(row.project, row.id, f"is {row.status}, but its commit {min(merged)[:7]} is on {branch}")
        elif row.status == "keep" and commit not in self._landings[row.id]:
            result.fail(row.project, row.id, "is keep, but no landing row names its commit")
        elif row.status == "keep" and not is_on_branch:
            if self._never_landed(branch, commit):
                result.fail(row.project, row.id, f"is keep, but its commit {commit[:7]} was never on {branch}")
            else:
                result.note(
                    row.project, row.id, f"its commit {commit[:7]} is no longer on {branch}: history was rewritten"
                )
        elif row.status == "keep" and (measured := records.comparisons(row.project, row.id)):
            parent = self._repository.git.maybe("rev-parse", "--verify", "-q", f"{commit}^")
            if (parent or row.base, self._repository.tree(commit)) != (row.base, measured[0].tree):
                result.fail(row.project, row.id, f"its commit {commit[:7]} is not the change that was measured")

    def _never_landed(self, branch: str, commit: str) -> bool:
        """True only if the branch's reflog reaches back to before the commit was made, and lacks it."""
        git = self._repository.git
        made = git.maybe("show", "-s", "--format=%ct", commit)
        reflog = git.maybe("log", "-g", "--date=unix", "--format=%H %gd", f"refs/heads/{branch}", "--")
        if not made or not reflog:
            return False
        oldest = int(reflog.rsplit("{", 1)[1].rstrip("}"))
        return oldest <= int(made) and commit not in reflog

    def _check_unlogged(self, tip: str, branch: str, closed: list[rows.Experiment]) -> None:
        """Our commits name their experiment, so one that the log knows nothing of stands out."""
        form = (
            "%H%x00%(trailers:key=Autoresearch-Project,valueonly)%x00%(trailers:key=Autoresearch-Experiment,valueonly)"
        )
        fields = self._repository.git.fields(
            "log", "-z", f"--format={form}", "--grep=^Autoresearch-Project: ", tip, "--"
        )
        known = {str(number) for number in (*self._open, *(row.id for row in closed))}
        for commit, project, number in zip(fields[::3], fields[1::3], fields[2::3], strict=False):
            if project.strip() == self._name and number.strip() not in known:
                message = f"{commit[:7]} on {branch} calls itself #{one_line(number)}, which is not in this log"
                self._result.note(self._name, None, message)
