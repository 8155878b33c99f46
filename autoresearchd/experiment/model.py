"""The values that pass through an experiment: a plan becomes a proposal, and that gets a verdict."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

from autoresearchd.base.text import one_line
from autoresearchd.config import scrutiny
from autoresearchd.config.schema import Project
from autoresearchd.config.scrutiny import Scrutiny
from autoresearchd.git.candidate import Candidate
from autoresearchd.log import rows
from autoresearchd.log.records import Comparison
from autoresearchd.log.words import Basis, Reason, Retry, Series
from autoresearchd.workspace.scope.path_rules import PathRules


@dataclass(frozen=True, kw_only=True)
class Plan:
    """What to try next."""

    project: Project
    number: int
    mode: str
    base: str
    base_tree: str
    baseline: rows.Baseline  # The proof that the base is fit to experiment on.
    allowance_usd: float = 0.0
    idea: int | None = None
    finding: int | None = None  # The id of the one that it is to repair.
    subject: str = ""  # Which piece of its own work the mode has chosen. The log calls it `friction`.
    is_advance: bool = False  # `auto_advance` started it, so its winner waits for the user.
    retry: Retry | None = None  # Set if it has no author, and judges an earlier experiment's patch again.
    narrowed: str | None = None  # The folder to which the user has narrowed the scope.
    advice: str = ""  # From the `before` hook.
    wiki: Path | None = None

    @cached_property
    def rules(self) -> PathRules:
        return PathRules(self.project, self.baseline.pinned, narrowed=self.narrowed)

    @cached_property
    def scrutiny(self) -> Scrutiny:
        return scrutiny.of(self.project, self.baseline.unit)

    @property
    def no_change(self) -> Candidate:
        """The candidate that is the base itself."""
        return Candidate(self.base, self.base, self.base_tree, {}, [], b"")


@dataclass(frozen=True)
class Account:
    """What an author says of its change. None of it is evidence."""

    description: str = ""
    hypothesis: str = ""
    learned: str = ""
    next: str = ""
    question: str = ""

    def filled_from(self, answer: Mapping[str, object]) -> "Account":
        """Fill in what is still empty. A reworked change is still the first change, so the first words stay."""

        def text(name: str, limit: int = 400) -> str:
            given = answer.get(name)
            if isinstance(given, str):
                return one_line(given, limit)
            return ""

        return Account(
            description=self.description or text("description", 100),
            hypothesis=self.hypothesis or text("hypothesis"),
            learned=self.learned or text("learned"),
            next=self.next or text("next"),
            question=self.question or text("question"),
        )

    def with_lessons_of(self, later: "Account") -> "Account":
        """Take the lessons from a later account. An author knows more once it has seen its versions measured."""
        return replace(self, learned=later.learned, next=later.next, question=later.question)


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """What checks have found. A check fills in only its own part, and the parts are added up."""

    metric: rows.Measurement | None = None
    is_simpler: bool = False  # It wins by removing code, and not by a gain.
    guards: dict[str, float] = field(default_factory=dict)  # The factor by which it changes each.
    basis: Basis = Basis.MEASURED
    judgement: str = ""
    probe: rows.Probed | None = None
    not_probed: str = ""  # Why not, if it should have been.
    tokens_added: int | None = None  # To every session, by a change of Claude's config.
    has_passed_benchmarks: bool = False  # The project has some, and none may fail.
    is_approved: bool = False  # By the critic, which may have been a probe's writer too.
    comparisons: list[Comparison] = field(default_factory=list)  # The raw samples.

    def comparison(self, series: Series) -> Comparison:
        """The samples that an earlier check has taken of a series."""
        return next(each for each in self.comparisons if each.series == series)

    def __add__(self, later: Self) -> "Evidence":
        return Evidence(
            metric=later.metric or self.metric,
            is_simpler=self.is_simpler or later.is_simpler,
            guards=self.guards | later.guards,
            basis=self.basis if later.basis == Basis.MEASURED else later.basis,
            judgement=later.judgement or self.judgement,
            probe=later.probe or self.probe,
            not_probed=later.not_probed or self.not_probed,
            tokens_added=self.tokens_added if later.tokens_added is None else later.tokens_added,
            has_passed_benchmarks=self.has_passed_benchmarks or later.has_passed_benchmarks,
            is_approved=self.is_approved or later.is_approved,
            comparisons=self.comparisons + later.comparisons,
        )


@dataclass(frozen=True)
class Won:
    """The candidate passed every check."""

    evidence: Evidence

    @property
    def reason(self) -> Reason:
        if self.evidence.is_simpler:
            return Reason.SIMPLER
        return Reason.IMPROVED


@dataclass(frozen=True)
class Lost:
    """The candidate failed a check. Later authors learn from that."""

    reason: Reason
    detail: str = ""
    is_reworkable: bool = False  # It may go back to its author, who is then told the detail and no more.
    spoils_evaluation: bool = False  # What measures has been changed, so no other version can win either.
    evidence: Evidence = field(default_factory=Evidence)


@dataclass(frozen=True)
class Errored:
    """Something went wrong that says nothing about the idea."""

    reason: Reason
    detail: str
    evidence: Evidence = field(default_factory=Evidence)


@dataclass(frozen=True)
class Found:
    """The experiment examined something, and proposed no change."""

    reason: Reason
    detail: str = ""
    findings: list[rows.Finding] = field(default_factory=list)
    vector: rows.Vector | None = None
    threat_model: rows.ThreatModel | None = None


Verdict = Won | Lost | Errored | Found

Result = Evidence | Lost | Errored | Found
"""What a check returns: evidence if the candidate may go on, or else the verdict that ends the experiment."""

PASSED = Evidence()
"""For a check that has no objection, and nothing to add."""


@dataclass(frozen=True)
class Proposal:
    """What an author has made of a plan."""

    plan: Plan
    candidate: Candidate
    account: Account = field(default_factory=Account)
    answer: Mapping[str, Any] = field(default_factory=dict)  # The agent's, as it came. A mode may ask for more in it.
    revisits: int | None = None  # The experiment that it tries again: undecided, retried, or lost before a later win.
    settings: list[str] = field(default_factory=list)  # A sweep's fingerprints of its values, before and after.
    set_up: list[str] = field(default_factory=list)  # What the set-up made or changed in the author's worktree.
    earlier_win: Evidence | None = None  # Of this change, on a base that has moved since.
    won_in_segment: int = 0  # Of that win.
    rounds: int | None = None  # The versions that were measured, if there could have been several.
    fault: Lost | Errored | None = None  # What went wrong in making it. Then no check is run.


class Judged(NamedTuple):
    proposal: Proposal
    verdict: Verdict


def evidence_of(verdict: Verdict) -> Evidence:
    if isinstance(verdict, Found):
        return Evidence()
    return verdict.evidence
