"""Checks a project's rows against its repository: what was kept is on the branch, and what lost is not."""

from collections import defaultdict

from autoresearchd.base.text import one_line
from autoresearchd.git import candidate
from autoresearchd.git.repository import Repository
from autoresearchd.log import records, rows
from autoresearchd.log.words import Status
from autoresearchd.views.audit.result import Result

_COMMIT_PROJECT_AND_ID = (
    "%H%x00%(trailers:key=Autoresearch-Project,valueonly)%x00%(trailers:key=Autoresearch-Experiment,valueonly)"
)


class CommitCheck:
    def __init__(self, result: Result, repository: Repository, project: str, logged: list[rows.Known]) -> None:
        self._result = result
        self._repository = repository
        self._project = project
        self._logged_ids: set[int] = set()
        self._landing_commits: dict[int, set[str]] = defaultdict(set)
        self._moved_to: dict[int, set[str]] = defaultdict(set)
        for row in logged:
            self._index(row)

    def check(self, closed: list[rows.Experiment]) -> None:
        default = self._repository.default_branch()
        by_branch: dict[str, list[rows.Experiment]] = defaultdict(list)
        for row in closed:
            by_branch[row.branch or default].append(row)
        if not by_branch:  # It may still have commits that the log does not know.
            by_branch[default] = []
        for branch, experiments in by_branch.items():
            self._check_branch(branch, experiments)

    def _index(self, row: rows.Known) -> None:
        if isinstance(row, rows.Start | rows.Experiment):
            self._logged_ids.add(row.id)
        elif isinstance(row, rows.Landing):
            self._landing_commits[row.id].add(row.commit or "")
        elif isinstance(row, rows.Resolution) and (row.by_user or row.was == Status.KEEP):
            self._moved_to[row.id].add(row.commit or "")

    def _check_branch(self, branch: str, experiments: list[rows.Experiment]) -> None:
        tip = self._repository.find_tip(branch)
        on_branch: set[str] = set()
        if tip:
            on_branch = set(self._repository.git("rev-list", tip).split())
        for row in experiments:
            if row.status == Status.KEEP:
                self._check_kept(row, branch, on_branch)
            elif row.status in (Status.DISCARD, Status.ERROR):
                self._check_not_merged(row, branch, on_branch)
        if tip:
            self._note_unlogged_commits(branch, tip)

    def _check_kept(self, row: rows.Experiment, branch: str, on_branch: set[str]) -> None:
        commit = row.commit or ""
        is_copy = commit in self._moved_to[row.id] and commit not in self._landing_commits[row.id]
        if is_copy or (row.by_user and commit not in on_branch):
            self._check_copy(row, branch, on_branch)
        elif commit not in self._landing_commits[row.id]:
            self._fail(row, "is keep, but no landing row names its commit")
        elif commit in on_branch:
            self._check_is_what_was_measured(row, commit)
        elif self._was_never_on(branch, commit):
            self._fail(row, f"is keep, but its commit {commit[:7]} was never on {branch}")
        else:
            self._note(row, f"its commit {commit[:7]} is no longer on {branch}: history was rewritten")

    def _check_copy(self, row: rows.Experiment, branch: str, on_branch: set[str]) -> None:
        """It was rebased, picked or squashed after it was measured."""
        commit = row.commit or ""
        if commit not in on_branch:
            self._note(row, f"its commit {commit[:7]} is no longer on {branch}: history was rewritten")
            return
        parent = self._repository.find_commit(f"{commit}^")
        change = parent and candidate.make(self._repository, parent, self._repository.tree(commit))
        if not change or change.fingerprint != row.change:
            self._note(row, f"it reached {branch} with {commit[:7]}, which is not just the change that was measured")

    def _check_not_merged(self, row: rows.Experiment, branch: str, on_branch: set[str]) -> None:
        its_commits = self._landing_commits[row.id] | {row.commit or ""}
        if merged := its_commits & on_branch:
            self._fail(row, f"is {row.status}, but its commit {min(merged)[:7]} is on {branch}")

    def _check_is_what_was_measured(self, row: rows.Experiment, commit: str) -> None:
        measured = records.comparisons(row.project, row.id)
        if not measured:  # The check of the samples reports that.
            return
        parent = self._repository.git.maybe("rev-parse", "--verify", "-q", f"{commit}^")
        has_other_base = bool(parent) and parent != row.base  # A shallow clone may lack the parent.
        if has_other_base or self._repository.tree(commit) != measured[0].tree:
            self._fail(row, f"its commit {commit[:7]} is not the change that was measured")

    def _was_never_on(self, branch: str, commit: str) -> bool:
        """Whether the branch's reflog reaches back to before the commit was made, and lacks it."""
        git = self._repository.git
        made_at = git.maybe("show", "-s", "--format=%ct", commit)
        reflog = git.maybe("log", "-g", "--date=unix", "--format=%H %gd", f"refs/heads/{branch}", "--")
        if not made_at or not reflog:
            return False
        # The last line is the oldest, and ends as in `main@{1700000000}`.
        reaches_back_to = reflog.rpartition("{")[2].rstrip("}")
        return int(reaches_back_to) <= int(made_at) and commit not in reflog

    def _note_unlogged_commits(self, branch: str, tip: str) -> None:
        """Note each commit that names, as all of ours do, an experiment, but one that the log does not have."""
        fields = self._repository.git.fields(
            "log", "-z", f"--format={_COMMIT_PROJECT_AND_ID}", "--grep=^Autoresearch-Project: ", tip, "--"
        )
        logged = {str(number) for number in self._logged_ids}
        for commit, project, number in zip(fields[0::3], fields[1::3], fields[2::3], strict=False):
            if project.strip() == self._project and number.strip() not in logged:
                message = f"{commit[:7]} on {branch} calls itself #{one_line(number)}, which is not in this log"
                self._result.note(self._project, None, message)

    def _fail(self, row: rows.Experiment, message: str) -> None:
        self._result.fail(row.project, row.id, message)

    def _note(self, row: rows.Experiment, message: str) -> None:
        self._result.note(row.project, row.id, message)
