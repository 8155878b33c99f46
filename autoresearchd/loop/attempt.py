"""An experiment under way: what is known of it so far."""

import re
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from autoresearchd.base.text import head, one_line, printable
from autoresearchd.config import digests
from autoresearchd.gate.wallet import Wallet
from autoresearchd.git.candidate import Candidate
from autoresearchd.log import records, rows
from autoresearchd.log.words import Basis, Reason, Status
from autoresearchd.loop.job import Job
from autoresearchd.workspace.path_rules import PathRules, is_within

if TYPE_CHECKING:
    from autoresearchd.loop.modes.mode import Mode

_MOST_FILES, _MOST_NOTES, _MOST_DETAIL = 100, 10, 3000  # These keep a row small.


class Dropped(Exception):
    """The experiment ends without a winner."""

    def __init__(self, reason: str, detail: str, *, status: str = "discard", repairable: bool = False) -> None:
        super().__init__(detail)
        self.status, self.reason, self.detail, self.repairable = status, reason, detail, repairable


@dataclass
class Evidence:
    """What one climb of the ladder found."""

    comparisons: list[records.Comparison] = field(default_factory=list)
    metric: rows.Measurement | None = None
    reason: str = "improved"
    guards: dict[str, float] = field(default_factory=dict)
    basis: str = "measured"
    judgement: str = ""
    findings: list[rows.Finding] = field(default_factory=list)
    threat_model: rows.ThreatModel | None = None


@dataclass
class Origin:
    """Why an experiment was made. It goes into the row as it is, also when a held winner is judged again."""

    idea: int | None = None
    review: bool = False
    revisits: int | None = None
    settings: list[str] = field(default_factory=list)
    repairs: int | None = None
    vector: rows.Vector | None = None


@dataclass
class Attempt:
    job: Job
    mode: "Mode"
    number: int
    base: str
    baseline: rows.Baseline
    wallet: Wallet | None  # None when a held winner is judged again, which needs no agent.
    report: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    origin: Origin = field(default_factory=Origin)
    answer: dict[str, Any] = field(default_factory=dict)  # The agent's, as it came.
    advice: str = ""  # From the `before` hook.
    wiki: Path | None = None
    candidate: Candidate | None = None
    evidence: Evidence = field(default_factory=Evidence)
    reviewed: bool = False  # The critic has passed this change.
    earlier: Evidence | None = None  # Of its win on a base that has moved since.
    set_up: list[str] = field(default_factory=list)  # What the set-up made or changed in the agent's checkout.
    transcript: str = ""
    began: float = field(default_factory=time.monotonic)

    @property
    def change(self) -> Candidate:
        if self.candidate is None:
            raise Dropped("no_change", "the agent changed nothing")
        return self.candidate

    def __post_init__(self) -> None:
        self.move_to(self.base, self.baseline)

    def move_to(self, base: str, baseline: rows.Baseline) -> None:
        self.base, self.baseline, self.base_tree = base, baseline, self.job.repository.tree(base)
        narrowed = self.job.past.narrowed if self.wallet else None  # Narrowing is for new work.
        self.rules = PathRules(self.job.project, baseline.pinned, narrowed=narrowed)

    @property
    def trees(self) -> str:
        """Identifies the comparison. Under other thresholds, the same two trees deserve another."""
        project = self.job.project
        thresholds = project.metric.min_effect, project.metric.max_runs, project.keep_simpler, project.guards
        return digests.digest(self.base_tree, self.change.tree, thresholds)

    @property
    def is_for_review(self) -> bool:
        return self.job.project.merge == "review" or self.origin.review or self.evidence.basis == "unverified"

    @property
    def may_research(self) -> bool:
        return self.job.project.research and self.origin.idea is None and not self.mode.read_only

    def is_leftover(self, path: str, *, new: bool) -> bool:
        """Do the project's own commands write this? A new file's name may hold another number."""
        known = self.baseline.leftovers + self.set_up
        return is_within(path, known) or (new and is_within(_shape(path), map(_shape, known)))

    def note(self, text: str) -> None:
        if one_line(text, 300) not in self.notes:
            self.notes.append(one_line(text, 300))
            self.job.progress.note(text)

    def row(self, status: str, reason: str, detail: str = "") -> rows.Experiment:
        candidate, report = self.candidate if self.mode.merges else None, self.report
        named = candidate.files if candidate else {each.file for each in self.evidence.findings if each.file}
        files = sorted(map(printable, named))[:_MOST_FILES]
        return rows.Experiment(
            project=self.job.name,
            id=self.number,
            status=Status(status),
            reason=Reason(reason),
            description=report.get("description") or self.mode.describe(self, files),
            files=files,
            base=self.base,
            commit=candidate.commit if candidate else None,
            metric=self.evidence.metric,
            cost_usd=self.wallet.cost_usd if self.wallet else 0.0,
            duration_s=round(time.monotonic() - self.began, 1),
            detail=head(printable(detail), _MOST_DETAIL),
            notes=self.notes[:_MOST_NOTES],
            branch=self.job.workspace.branch,
            segment=self.baseline.segment,
            trees=self.trees if candidate else "",
            change=candidate.fingerprint if candidate else "",
            guards=self.evidence.guards,
            hypothesis=report.get("hypothesis", ""),
            learned=report.get("learned", ""),
            next=report.get("next", ""),
            question=report.get("question", ""),
            mode=self.mode.name,
            basis=Basis(self.evidence.basis),
            judgement=self.evidence.judgement,
            findings=self.evidence.findings,
            threat_model=self.evidence.threat_model,
            exploratory=self.job.project.integrity == "exploratory",
            **vars(self.origin),
        )


def _shape(path: str) -> str:
    return re.sub("[0-9]+", "0", path)
