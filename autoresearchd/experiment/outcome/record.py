"""What is written down while an experiment runs, and the row that it becomes."""

import time
from collections.abc import Iterable

from autoresearchd.base.text import head, one_line, printable
from autoresearchd.config import digests
from autoresearchd.config.choices import Integrity
from autoresearchd.experiment.edits import saved_edits
from autoresearchd.experiment.mode import Mode
from autoresearchd.experiment.model import Errored, Found, Lost, Proposal, Verdict, Won, evidence_of
from autoresearchd.gate.wallet import Wallet
from autoresearchd.log import rows
from autoresearchd.log.progress import Progress
from autoresearchd.log.words import Status

# These keep a row small.
_MOST_FILES = 100
_MOST_NOTES = 10
_MOST_DETAIL = 3000

_STATUS = {Won: Status.HELD, Lost: Status.DISCARD, Errored: Status.ERROR, Found: Status.FINDING}


class Record:
    """Keeps an experiment's notes, time and cost."""

    def __init__(
        self, mode: Mode, branch: str, progress: Progress, wallet: Wallet | None = None, notes: Iterable[str] = ()
    ) -> None:
        self._mode = mode
        self._branch = branch
        self._progress = progress
        self._wallet = wallet
        self._notes = list(notes)
        self._model = ""
        self._began = time.monotonic()

    def note(self, text: str) -> None:
        """Show a remark now, and keep it for the row."""
        line = one_line(text, 300)
        if line not in self._notes:
            self._notes.append(line)
            self._progress.note(line)

    def note_model(self, name: str) -> None:
        """Keep the name of the first model that runs, which is the author's if there is one."""
        self._model = self._model or one_line(name, 100)

    def row(self, proposal: Proposal, verdict: Verdict) -> rows.Experiment:
        """Make the experiment's row. A winner's says `held`, and becomes `keep` when the winner has landed."""
        plan = proposal.plan
        account = self._mode.account_of(proposal)
        evidence = evidence_of(verdict)
        files = self._files(proposal, verdict)
        row = rows.Experiment(
            project=plan.project.name,
            id=plan.number,
            mode=plan.mode,
            branch=self._branch,
            base=plan.base,
            segment=plan.baseline.segment,
            idea=plan.idea,
            repairs=plan.finding,
            friction=plan.subject,
            tokens_added=evidence.tokens_added,
            review=plan.is_advance,
            exploratory=plan.project.integrity == Integrity.EXPLORATORY,
            description=account.description or self._mode.describe(proposal, files),
            hypothesis=account.hypothesis,
            learned=account.learned,
            next=account.next,
            question=account.question,
            files=files,
            revisits=proposal.revisits,
            retry=plan.retry,
            rounds=proposal.rounds or int(evidence.metric is not None),
            settings=proposal.settings,
            status=_STATUS[type(verdict)],
            reason=verdict.reason,
            detail=head(printable(_detail(proposal, verdict)), _MOST_DETAIL),
            metric=evidence.metric,
            guards=evidence.guards,
            probe=evidence.probe,
            not_probed=evidence.not_probed,
            is_approved=evidence.is_approved,
            basis=evidence.basis,
            judgement=evidence.judgement,
            notes=self._notes[:_MOST_NOTES],
            model=self._model,
            cost_usd=self._wallet.cost_usd if self._wallet else 0.0,
            duration_s=round(time.monotonic() - self._began, 1),
        )
        if self._mode.makes_changes and proposal.candidate.files:
            row.commit = proposal.candidate.commit
            row.trees = digests.comparison(plan.project, plan.base_tree, proposal.candidate.tree)
            row.change = proposal.candidate.fingerprint
        if isinstance(verdict, Found):
            row.findings = verdict.findings
            row.vector = verdict.vector
            row.threat_model = verdict.threat_model
        return row

    def _files(self, proposal: Proposal, verdict: Verdict) -> list[str]:
        files: set[str] = set()
        if self._mode.makes_changes:
            files = set(proposal.candidate.files)
        elif isinstance(verdict, Found):
            files = {finding.file for finding in verdict.findings if finding.file}
        return sorted(map(printable, files))[:_MOST_FILES]


def _detail(proposal: Proposal, verdict: Verdict) -> str:
    if isinstance(verdict, Won):
        return ""
    if isinstance(verdict, Errored):
        return verdict.detail + saved_edits.hint(proposal.plan.project.name, proposal.plan.number)
    return verdict.detail
