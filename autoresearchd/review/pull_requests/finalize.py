"""Making the branches. Until all have passed, none is made, and one that exists is never moved."""

from contextlib import suppress
from itertools import count as counting

from autoresearchd.base import locks, paths, signals
from autoresearchd.base.errors import Failure, UsageError
from autoresearchd.base.text import count, one_line, printable, slug
from autoresearchd.git import merges
from autoresearchd.log import rows, wording
from autoresearchd.log.progress import Progress
from autoresearchd.log.project_log import ProjectLog
from autoresearchd.modes.choice import Modes
from autoresearchd.review import replaying, requests, wins
from autoresearchd.review.pull_requests import description, groups, hosting, saved
from autoresearchd.review.pull_requests.branch import Branch
from autoresearchd.review.pull_requests.checks import BranchCheck, BranchFails
from autoresearchd.review.pull_requests.groups import Group
from autoresearchd.workspace.workspace import Workspace

_NONE_MADE = "No branch was made."
_LONGEST_SLUG = 40
_PUSHED = ["--exclude=*/autoresearch[/-]*", "--remotes"]  # Our own branches are still in review.


class Finalizer:
    def __init__(self, workspace: Workspace, log: ProjectLog, progress: Progress) -> None:
        self._workspace = workspace
        self._project = workspace.project
        self._repository = workspace.repository
        self._log = log
        self._progress = progress

    def make_branches(self, named_base: str | None, joins: list[set[int]], *, measure: bool) -> list[Branch]:
        """Put each group of winners on a branch of its own.

        Each set in `joins` holds the ids of experiments that the user wants on one branch.
        """
        self._follow_users_branch()
        winners, base = self._winners_since(named_base)
        split = groups.split(winners, joins)
        mode = Modes(self._workspace, self._log, self._progress).of_project()

        with wins.beside_worker(self._workspace, self._log.whole, self._progress.listener) as (aside, progress):
            branches = [self._branch_for(aside, group, base, may_be_older=not named_base) for group in split]
            check = BranchCheck(
                workspace=aside,
                progress=progress,
                segment=self._log.past.segment,
                commands_may_fail=mode.commands_may_fail,
                measures=measure,
            )
            for number, branch in enumerate(branches, 1):
                self._progress.listener.note(f"{number} of {len(branches)}: {branch.name}")
                self._check(branch, check)
            for branch, group in zip(branches, split, strict=True):
                self._describe(branch, group, commands_may_fail=mode.commands_may_fail)
            self._create([branch for branch in branches if branch.is_new])
        return branches

    def _follow_users_branch(self) -> None:
        """Winners that no longer apply are set aside by that. A worker that is running sees to it itself."""
        if self._project.has_own_branch and self._log.past.on_own_branch:
            with suppress(locks.Taken):
                requests.settle_here(self._workspace, self._log, self._progress)

    def _winners_since(self, named_base: str | None) -> tuple[list[rows.Experiment], str]:
        """The winners to split, and the commit on which the branches start.

        By default those are the ones that no remote has yet, and the commit beneath the first of them.
        """
        base = None
        left_out = _PUSHED
        if named_base:
            base = self._commit_named(named_base)
            left_out = [base]
        winners = wins.find(self._workspace, self._log.past, *left_out)
        if winners.missing:
            self._progress.note(f"left out, as reverted or gone from the branch: {wording.ids(winners.missing)}")
        if not winners.rows:
            raise Failure(self._nothing_won(named_base))
        base = base or winners.base
        self._warn_of_unpushed(base)
        return winners.rows, base

    def _commit_named(self, name: str) -> str:
        commit = self._repository.find_commit(name)
        if not commit:
            raise UsageError(f"--base {one_line(name)} is no commit of {paths.shorten(self._repository.root)}.")
        return commit

    def _nothing_won(self, named_base: str | None) -> str:
        if named_base:
            which = f"that {one_line(named_base)} lacks"
        else:
            which = "that is not pushed yet"
        see = wording.command("log", self._project)
        return f"{self._project.name} has no held winner, and no merged experiment {which}. See `{see}`."

    def _warn_of_unpushed(self, base: str) -> None:
        if not self._repository.has_remote():
            return
        if unpushed := int(self._repository.git("rev-list", "--count", base, "--not", "--remotes")):
            commits = count(unpushed, "unpushed commit")
            self._progress.note(f"the base holds {commits}, which a pull request would too; see --base")

    def _branch_for(self, aside: Workspace, group: Group, base: str, *, may_be_older: bool) -> Branch:
        """The branch that an earlier run made for these winners, or else a new one under the first free name."""
        title = f"{group[0].id}-{slug(group[0].description, _LONGEST_SLUG)}".rstrip("-")
        first_name = self._repository.prefix_of_branches(self._project.name) + title
        name = first_name
        for version in counting(2):
            tip = self._repository.find_tip(name)
            if tip is None:
                break
            fork = self._fork_if_it_holds(tip, group, base)
            if fork == base or (fork and may_be_older):
                return self._branch(name, group, fork, tip, is_new=False)
            name = f"{first_name}-v{version}"
        if name != first_name:
            self._progress.note(f"{first_name} exists with other content and is left as it is, so this one is {name}")
        return self._branch(name, group, base, self._build(aside, group, base), is_new=True)

    def _fork_if_it_holds(self, tip: str, group: Group, base: str) -> str | None:
        """Where a branch forks off, if it has just these winners. It may also have commits that review asked for."""
        if merges.named_in(self._repository, self._project.name, tip, f"^{base}") != {row.id for row in group}:
            return None
        return self._repository.git.maybe("merge-base", tip, base)

    def _build(self, aside: Workspace, group: Group, base: str) -> str:
        try:
            return replaying.replay(aside, group, base)
        except replaying.Conflict as conflict:
            advice = "It builds on a commit of yours: name a --base that has it."
            raise Failure(f"{conflict} does not apply to {base[:7]}. {advice} {_NONE_MADE}") from None

    def _branch(self, name: str, group: Group, base: str, commit: str, *, is_new: bool) -> Branch:
        files = [printable(path) for path in self._repository.changed(base, commit)]
        return Branch(name, base, commit, [row.id for row in group], files, is_new=is_new)

    def _check(self, branch: Branch, check: BranchCheck) -> None:
        earlier = saved.result(self._project, branch)
        if earlier and (earlier.was_measured or not check.measures):
            branch.metric = earlier.metric
            return
        try:
            branch.metric = check.run(branch)
        except BranchFails as failure:
            raise Failure(self._explain(branch, failure)) from None
        saved.save_result(self._project, branch, was_measured=check.measures)

    def _explain(self, branch: Branch, failure: BranchFails) -> str:
        if failure.is_the_bases_fault:
            return f"The common base, {branch.base[:7]}, fails. Name another with --base. {_NONE_MADE}\n{failure}"
        join = wording.command("finalize", self._project, f"--join {branch.experiments[0]},ID")
        advice = f"If it needs another experiment, keep them together: {join}"
        return f"{branch.name} fails on its own. {advice}\n{_NONE_MADE}\n{failure}"

    def _describe(self, branch: Branch, group: Group, *, commands_may_fail: bool) -> None:
        text = description.write(self._workspace, self._log.past, branch, group, commands_may_fail=commands_may_fail)
        branch.title = description.title(group)
        branch.description = str(saved.save_description(self._project, branch, text))
        branch.commands = hosting.commands(self._repository, self._workspace.source, branch)

    def _create(self, branches: list[Branch]) -> None:
        commands = "".join(f"create refs/heads/{branch.name} {branch.commit}\n" for branch in branches)
        with signals.deferred():
            self._repository.git("update-ref", "--stdin", stdin=commands)
