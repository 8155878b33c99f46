"""Winners that wait. They form a stack, in which each builds on the one before."""

import math
from dataclasses import replace

from msgspec import structs

from autoresearchd.base.errors import Blocked
from autoresearchd.experiment.mode import Mode
from autoresearchd.experiment.model import Account, Errored, Evidence, Lost, Plan, Proposal, Won
from autoresearchd.experiment.outcome import replays
from autoresearchd.experiment.outcome.record import Record
from autoresearchd.experiment.outcome.winners import Conclusion
from autoresearchd.log import records, rows, wording
from autoresearchd.log.progress import Progress
from autoresearchd.log.project_log import ProjectLog
from autoresearchd.log.rows import resolved
from autoresearchd.log.words import Reason, Status
from autoresearchd.modes.choice import Modes
from autoresearchd.worker.winners import resolutions
from autoresearchd.workspace.workspace import Workspace


class HeldWinners:
    def __init__(self, workspace: Workspace, log: ProjectLog, progress: Progress, modes: Modes) -> None:
        self._workspace = workspace
        self._log = log
        self._progress = progress
        self._modes = modes

    def next_base(self) -> str:
        """Bring the stack up to date, and return its top. With no winner held, that is the tip of the branch."""
        self.restack()
        held = self._log.past.held
        if self._workspace.is_detached or not held:
            return self._workspace.tip()
        for row in held:
            if problem := misplaced(self._workspace, row):
                raise Blocked(problem)
        return held[-1].commit or ""

    def restack(self, through: float = math.inf) -> str | None:
        """Judge again each winner that no longer sits on the branch's tip, or on the winner beneath it.

        Returns what stands in the way, if anything does.
        """
        stack = [row for row in self._log.past.held if row.id <= through]
        if not stack:
            return None
        base = self._workspace.tip()
        for row in stack:
            if problem := misplaced(self._workspace, row):
                return problem
            if obstacle := self._put_on(base, row):
                return obstacle
            base = self._commit_of(row.id) or base
        return None

    def resolve(self, row: rows.Experiment, resolution: rows.Resolution) -> None:
        self._log.append(resolution)
        self._progress.listener.verdict(resolved(row, resolution))

    def _put_on(self, base: str, row: rows.Experiment) -> str | None:
        repository = self._workspace.repository
        if landed := resolutions.if_landed(repository, row):
            self.resolve(row, landed)
            return None
        if row.base == base:
            return None
        baseline = self._log.past.segment.baseline
        if baseline is None or not repository.has(row.commit or ""):
            gone = "its commit is no longer in the repository"
            self.resolve(row, resolutions.of(row, Status.DISCARD, reason=Reason.CONFLICT, detail=gone))
            return None
        return self._judge_again(row, self._proposal_of(row, baseline), base)

    def _judge_again(self, row: rows.Experiment, winner: Proposal, base: str) -> str | None:
        mode = self._mode_of(row)
        record = Record(mode, self._workspace.branch, self._progress, notes=row.notes)
        conclusion = Conclusion(mode, record, self._workspace, self._log, self._progress)
        proposal, verdict = conclusion.judge_again(winner, _evidence_of(row), base)
        final_branch = row.bound_for or row.branch
        users_tip = self._workspace.repository.find_tip(final_branch) or base
        match verdict:
            case Won():
                conclusion.commit_winner(proposal, verdict, replacing=row)
            case Errored():
                return verdict.detail
            case Lost(reason=Reason.NO_CHANGE) if replays.is_applied(self._workspace, row, users_tip):
                self.resolve(row, resolutions.arrived(row, final_branch, users_tip))
            case Lost():
                detail = f"judged again on {base[:7]}. {verdict.detail}"
                self.resolve(row, resolutions.of(row, Status.DISCARD, reason=verdict.reason, detail=detail))
        return None

    def _mode_of(self, row: rows.Experiment) -> Mode:
        """A winner is judged in the mode in which it won, even if the project's has changed since."""
        project = self._workspace.project
        mode = self._modes.named(row.mode)
        if mode.is_projects_own:
            return mode
        try:
            mode.require_ready()
        except Blocked as problem:
            reject = wording.command("reject", project, str(row.id))
            raise Blocked(
                f"#{row.id} won in `mode: {row.mode}`, and must be judged again as its base has moved. The config no "
                f"longer allows that. {problem} Put `mode` back as it was, or drop the winner with `{reject}`."
            ) from None
        return mode

    def _proposal_of(self, row: rows.Experiment, baseline: rows.Baseline) -> Proposal:
        """What a held winner's row tells of the proposal that it was."""
        plan = Plan(
            project=self._workspace.project,
            number=row.id,
            mode=row.mode,
            base=row.base,
            base_tree=self._workspace.repository.tree(row.base),
            baseline=structs.replace(baseline, segment=row.segment),
            idea=row.idea,
            finding=row.repairs,
            subject=row.friction,
            is_advance=row.review,
            retry=row.retry,
        )
        candidate = replace(plan.no_change, commit=row.commit or "")  # Its commit is all that a replay needs.
        account = Account(row.description, row.hypothesis, row.learned, row.next, row.question)
        return Proposal(plan, candidate, account, revisits=row.revisits, settings=row.settings, rounds=row.rounds)

    def _commit_of(self, number: int) -> str | None:
        """The commit of a winner, if it is still held."""
        commits = {row.id: row.commit for row in self._log.past.held}
        return commits.get(number)


def misplaced(workspace: Workspace, row: rows.Experiment) -> str | None:
    """Say so if a winner was won for another branch. An exploratory result must not slip into the main one."""
    if row.branch in ("", workspace.branch):
        return None
    reject = wording.command("reject", workspace.project, str(row.id))
    return (
        f"#{row.id} is held for {row.branch}, and winners now land on {workspace.branch}. Put `branch`, `merge` and "
        f"`integrity` back as they were, or drop it with `{reject}`"
    )


def _evidence_of(row: rows.Experiment) -> Evidence:
    comparisons = records.comparisons(row.project, row.id)
    return Evidence(
        metric=row.metric,
        basis=row.basis,
        judgement=row.judgement,
        probe=row.probe,
        not_probed=row.not_probed,
        is_approved=row.is_approved,
        comparisons=comparisons,
    )
