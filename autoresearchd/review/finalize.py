"""Splitting merged experiments into branches for pull requests. Until all have passed, none is made."""

from collections import defaultdict

from autoresearchd.base import paths, signals
from autoresearchd.base.errors import Failure, UsageError
from autoresearchd.base.text import count, one_line, printable, slug
from autoresearchd.log import rows, wording
from autoresearchd.log.progress import Progress
from autoresearchd.log.project_log import ProjectLog
from autoresearchd.log.words import Status
from autoresearchd.modes.choice import Modes
from autoresearchd.review import wins
from autoresearchd.review.branch import Branch
from autoresearchd.review.branch_checks import BranchCheck, BranchFails
from autoresearchd.workspace.workspace import Workspace

_NONE_MADE = "No branch was made."

Group = list[rows.Experiment]


class Finalizer:
    def __init__(self, workspace: Workspace, log: ProjectLog, progress: Progress) -> None:
        self._workspace = workspace
        self._project = workspace.project
        self._repository = workspace.repository
        self._log = log
        self._progress = progress

    def make_branches(self, named_base: str | None, joins: list[set[int]], *, measure: bool) -> list[Branch]:
        """Each set in `joins` holds the ids of experiments that the user wants on one branch."""
        merged, base = self._merged_since(named_base)
        groups = self._group(merged, joins)
        mode = Modes(self._workspace, self._log, self._progress).of_project()

        with wins.beside_worker(self._workspace, self._log.whole, self._progress.listener) as (aside, progress):
            branches = [self._build(aside, group, base) for group in groups]
            new = [branch for branch in branches if not self._adopt_existing(branch)]
            check = BranchCheck(
                workspace=aside,
                progress=progress,
                segment=self._log.past.segment,
                commands_may_fail=mode.commands_may_fail,
                measures=measure,
            )
            for branch in branches:
                try:
                    branch.metric = check.run(branch)
                except BranchFails as failure:
                    raise Failure(self._explain(branch, failure)) from None

        commands = "".join(f"create refs/heads/{branch.name} {branch.commit}\n" for branch in new)
        with signals.deferred():
            self._repository.git("update-ref", "--stdin", stdin=commands)
        return branches

    def _merged_since(self, named_base: str | None) -> tuple[Group, str]:
        """The experiments to split, and the commit on which the branches start.

        By default those are the ones that no remote has yet, and the commit on which the first of them was made.
        """
        base = None
        if named_base:
            base = self._commit_named(named_base)
        winners = wins.find(self._workspace, base or "--remotes")
        if winners.missing:
            self._progress.note(
                f"left out, as reverted, reworded or gone from the branch: {wording.ids(winners.missing)}"
            )
        merged = [row for row in winners.rows if row.status == Status.KEEP]
        if not merged:
            raise Failure(self._nothing_merged(named_base))
        base = base or winners.base
        self._warn_of_unpushed(base)
        return merged, base

    def _commit_named(self, name: str) -> str:
        commit = self._repository.find_commit(name)
        if not commit:
            raise UsageError(f"--base {one_line(name)} is no commit of {paths.shorten(self._repository.root)}.")
        return commit

    def _nothing_merged(self, named_base: str | None) -> str:
        if named_base:
            which = f"that {one_line(named_base)} lacks"
        else:
            which = "that is not pushed yet"
        message = f"{self._project.name} has no merged experiment {which}."
        if self._log.past.held:
            message += " Accept its held winners first."
        return f"{message} See `{wording.command('log', self._project)}`."

    def _warn_of_unpushed(self, base: str) -> None:
        if not self._repository.has_remote():
            return
        if unpushed := int(self._repository.git("rev-list", "--count", base, "--not", "--remotes")):
            commits = count(unpushed, "unpushed commit")
            self._progress.note(f"the base holds {commits}, which a pull request would too; see --base")

    def _group(self, merged: Group, joins: list[set[int]]) -> list[Group]:
        """Experiments that share a file stay together, and so do those that the user has joined."""
        ids = [row.id for row in merged]
        if unknown := set().union(*joins).difference(ids):
            raise UsageError(f"--join names #{min(unknown)}, which is not among {wording.ids(ids)}.")
        by_file: dict[str, set[int]] = defaultdict(set)
        for row in merged:
            for path in self._repository.changed(row.base, row.commit or ""):
                by_file[path].add(row.id)

        groups = []
        for together in _unite([*by_file.values(), *joins]):
            groups.append([row for row in merged if row.id in together])
        return groups

    def _build(self, aside: Workspace, group: Group, base: str) -> Branch:
        try:
            commit = wins.replay(aside, group, base)
        except wins.Conflict as conflict:
            advice = "It builds on a commit of yours: name a --base that has it."
            raise Failure(f"{conflict} does not apply to {base[:7]}. {advice} {_NONE_MADE}") from None
        title = f"{group[0].id}-{slug(group[0].description, 40)}".rstrip("-")
        files = [printable(path) for path in self._repository.changed(base, commit)]
        return Branch(self._prefix() + title, base, commit, [row.id for row in group], files)

    def _prefix(self) -> str:
        name = slug(self._project.name, 40) or paths.tag(self._project.name)
        # git cannot have both a branch and a folder of branches by one name.
        if self._repository.find_tip("autoresearch") or self._repository.find_tip(f"autoresearch/{name}"):
            return f"autoresearch-{name}-"
        return f"autoresearch/{name}/"

    def _adopt_existing(self, branch: Branch) -> bool:
        """Returns whether an earlier run made this branch, with the same content. No branch is ever moved."""
        tip = self._repository.find_tip(branch.name)
        if tip is None:
            return False
        if self._repository.tree(tip) != self._repository.tree(branch.commit):
            raise Failure(f"The branch {branch.name} exists, with other content. Rename or delete it. {_NONE_MADE}")
        branch.commit = tip
        return True

    def _explain(self, branch: Branch, failure: BranchFails) -> str:
        if failure.is_the_bases_fault:
            return f"The common base, {branch.base[:7]}, fails. Name another with --base. {_NONE_MADE}\n{failure}"
        join = wording.command("finalize", self._project, f"--join {branch.experiments[0]},ID")
        advice = f"If it needs another experiment, keep them together: {join}"
        return f"{branch.name} fails on its own. {advice}\n{_NONE_MADE}\n{failure}"


def _unite(sets: list[set[int]]) -> list[set[int]]:
    """Merge the sets that share a member, and order the results by their lowest."""
    united: list[set[int]] = []
    for new in sets:
        overlapping = [each for each in united if each & new]
        united = [each for each in united if not each & new]
        united.append(new.union(*overlapping))
    return sorted(united, key=min)
