"""The end of an experiment: its row goes into the log, and a winner onto the branch."""

from dataclasses import replace

from autoresearchd.config.choices import Merge
from autoresearchd.experiment.authors.author import Author
from autoresearchd.experiment.baseline import baseline
from autoresearchd.experiment.edits import patches
from autoresearchd.experiment.mode import Mode
from autoresearchd.experiment.model import Errored, Evidence, Judged, Lost, Plan, Proposal, Won, evidence_of
from autoresearchd.experiment.outcome import commit_message
from autoresearchd.experiment.outcome.lander import Lander
from autoresearchd.experiment.outcome.record import Record
from autoresearchd.experiment.outcome.replays import replay
from autoresearchd.experiment.run import run
from autoresearchd.log import records, rows
from autoresearchd.log.progress import Progress
from autoresearchd.log.project_log import ProjectLog
from autoresearchd.log.words import Basis, Reason, Status
from autoresearchd.workspace.workspace import Workspace

MOST_REBASES = 2


class Conclusion:
    """Takes one experiment from its verdict to the log and the branch."""

    def __init__(self, mode: Mode, record: Record, workspace: Workspace, log: ProjectLog, progress: Progress) -> None:
        self._mode = mode
        self._record = record
        self._workspace = workspace
        self._log = log
        self._progress = progress

    def conclude(self, judged: Judged) -> rows.Experiment:
        proposal, verdict = judged
        if isinstance(verdict, Won):
            row = self._land(proposal, verdict, MOST_REBASES)
        else:
            row = self._close(self._record.row(proposal, verdict), evidence_of(verdict))
        self._workspace.repository.release(self._log.name, but=[held.commit for held in self._log.past.held])
        return row

    def _land(self, proposal: Proposal, won: Won, rebases_left: int) -> rows.Experiment:
        """Move the branch to a winner. If that is not allowed or not safe now, the winner stays held."""
        held = self.commit_winner(proposal, won)
        commit = held.commit or ""
        if held.for_review or self._log.past.held:
            return self._close(held, won.evidence)

        obstacle = Lander(self._workspace, self._log, self._progress).land(held.base, commit)
        if obstacle is None:
            return self._close(rows.Experiment.of(held, status=Status.KEEP, detail=""), won.evidence)
        if not (obstacle.has_branch_moved and rebases_left):
            return self._close(rows.Experiment.of(held, detail=obstacle.detail), won.evidence)

        winner = replace(proposal, candidate=replace(proposal.candidate, commit=commit))
        proposal, verdict = self.judge_again(winner, won.evidence, self._workspace.tip())
        if isinstance(verdict, Won):
            return self._land(proposal, verdict, rebases_left - 1)
        if isinstance(verdict, Errored):
            return self._close(rows.Experiment.of(held, detail=verdict.detail), won.evidence)
        return self._close(self._record.row(proposal, verdict), evidence_of(verdict))

    def commit_winner(self, proposal: Proposal, won: Won, replacing: rows.Experiment | None = None) -> rows.Experiment:
        """Write the winner's commit, and put its verdict on disk. Whatever dies after this, the winner can land."""
        repository = self._workspace.repository
        row = self._record.row(proposal, won)
        row.for_review = _needs_review(proposal.plan, won.evidence)
        if self._workspace.project.has_own_branch:
            row.bound_for = self._workspace.source
        if replacing:
            row.for_review = row.for_review or replacing.for_review
            row.exploratory = replacing.exploratory
            row.cost_usd = replacing.cost_usd
            row.duration_s = replacing.duration_s
            row.time = replacing.time
        row.detail = "waiting for your review" if row.for_review else "waiting to land"

        message = commit_message.write(row, won.evidence, self._mode.project)
        row.commit = repository.commit(proposal.candidate.tree, row.base, message)
        repository.keep(row.project, row.commit)
        records.save(row, won.evidence.comparisons)
        self._log.append(rows.Landing.of(row))
        return row

    def judge_again(self, winner: Proposal, evidence: Evidence, base: str) -> Judged:
        """Put a winner's change on a new base, and run the checks there.

        Raises Blocked if the new base is unfit, or the config no longer suits the winner's mode. It then stays held.
        """
        self._progress.note(f"#{winner.plan.number}: its base has moved to {base[:7]}, so it is judged again")
        plan = replace(
            winner.plan,
            base=base,
            base_tree=self._workspace.repository.tree(base),
            baseline=baseline.ensure(base, self._mode, self._workspace, self._log, self._progress),
        )
        winner = replace(winner, earlier_win=evidence, won_in_segment=winner.plan.baseline.segment)
        author = EarlierWinner(winner, self._workspace)
        return run(plan, author, self._mode, self._record.note)

    def _close(self, row: rows.Experiment, evidence: Evidence) -> rows.Experiment:
        records.close_experiment(self._log.whole, row, evidence.comparisons)
        return row


class EarlierWinner(Author):
    """Proposes a change that has won before, replayed on the plan's base."""

    def __init__(self, winner: Proposal, workspace: Workspace) -> None:
        self._winner = winner
        self._workspace = workspace

    def propose(self, plan: Plan) -> Proposal:
        branch = self._workspace.branch
        proposal = replace(self._winner, plan=plan)
        tree = replay(self._workspace, "cherry-pick", proposal.candidate.commit, plan.base)
        if tree is None:
            return _lost(proposal, Reason.CONFLICT, f"it conflicts with newer commits on {branch}")
        proposal = patches.adopt(proposal, self._workspace.repository, tree)
        if not proposal.candidate.files:
            return _lost(proposal, Reason.NO_CHANGE, f"{branch} already has this change")
        return proposal


def _lost(proposal: Proposal, reason: Reason, detail: str) -> Proposal:
    return replace(proposal, fault=Lost(reason, detail, evidence=proposal.earlier_win or Evidence()))


def _needs_review(plan: Plan, evidence: Evidence) -> bool:
    if evidence.not_probed and plan.scrutiny.holds_unprobed:
        return True
    return plan.project.merge == Merge.REVIEW or plan.is_advance or evidence.basis == Basis.UNVERIFIED
