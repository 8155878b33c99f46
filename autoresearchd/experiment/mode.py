"""What a mode is: a prompt, a list of checks, and a way to record. The modes themselves are in `modes/`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import astuple, dataclass, field
from typing import ClassVar

from autoresearchd.agents.protocol import REPORT_FIELDS, TEXT, Schema, object_of
from autoresearchd.config import scrutiny
from autoresearchd.config.choices import Suite
from autoresearchd.config.scrutiny import Scrutiny
from autoresearchd.experiment.bench import Bench, Check
from autoresearchd.experiment.checks import critic
from autoresearchd.experiment.model import Account, Lost, Plan, Proposal
from autoresearchd.experiment.paid_agent import PaidAgent
from autoresearchd.experiment.prompt.editing import NO_BRIEFING, Briefing, EditingPrompt
from autoresearchd.experiment.prompt.layout import Section
from autoresearchd.log import rows
from autoresearchd.log.progress import Progress
from autoresearchd.log.project_log import ProjectLog
from autoresearchd.log.words import Side
from autoresearchd.measure.sides import BaseAlone
from autoresearchd.workspace.scope.survey import Survey
from autoresearchd.workspace.workspace import Workspace


@dataclass(frozen=True)
class RunFlags:
    """The flags of `run` that modes act on."""

    fix: bool = False  # Findings are repaired.
    diff: bool = False  # An audit that begins reads only what has changed.
    at_head: bool = False  # The commit that is checked out is audited, wherever the branch is.

    def are_among(self, allowed: "RunFlags") -> bool:
        pairs = zip(astuple(self), astuple(allowed), strict=True)
        return all(is_allowed for is_set, is_allowed in pairs if is_set)


NO_FLAGS = RunFlags()


@dataclass(frozen=True, kw_only=True)
class Proof:
    """What a mode has learned by trying a base."""

    value: float | None = None
    unit: str = ""
    heading: str | None = None
    suite: Suite = Suite.NONE
    benchmarks: dict[str, str] = field(default_factory=dict)  # Those of the suite, with their units.
    is_slow: bool = False
    detail: str = ""  # The errors, where commands may fail.
    errors_digest: str = ""  # Of those errors. Empty if there are none.
    leftovers: list[str] = field(default_factory=list)  # What the commands wrote.
    readings: list[rows.Readings] = field(default_factory=list)


class Mode(ABC):
    """A mode must give `name`, `checks` and `brief`. All else has a default that suits most."""

    name: ClassVar[str]  # Its word in `ModeKind`, which its rows carry.
    checks: ClassVar[Sequence[Check]]  # Cheapest first.
    last_checks: ClassVar[Sequence[Check]] = ()  # They follow. Of several versions, only the best meets them.

    has_rounds: ClassVar[bool] = False  # An author hears the result of `checks`, and may try again.
    commands_may_fail: ClassVar[bool] = False  # Then their errors are counted, and each winner needs a new baseline.
    read_only: ClassVar[bool] = False
    builds_on_held: ClassVar[bool] = True  # If not, it looks at the branch itself.
    queues_next_ideas: ClassVar[bool] = True  # What an author suggests as `next` is queued as an idea.
    finishes_for_now: ClassVar[bool] = False  # More work can turn up by itself, and is then taken up.
    judging_share: ClassVar[float] = 0.0  # Of the experiment's cap, kept back for checks that ask a model.
    instructions: ClassVar[str] = ""  # For the author, in place of the skill's loop.md.
    answer_fields: ClassVar[Mapping[str, Schema]] = {}  # Of the author's answer, beyond the usual.
    allowed_flags: ClassVar[RunFlags] = NO_FLAGS  # The flags of `run` that mean something here.

    def __init__(self, workspace: Workspace, log: ProjectLog, progress: Progress, flags: RunFlags) -> None:
        self.project = workspace.project
        self._workspace = workspace
        self._log = log
        self._progress = progress
        self._flags = flags

    @property
    def all_checks(self) -> Sequence[Check]:
        return (*self.checks, *self.last_checks)

    @property
    def is_projects_own(self) -> bool:
        """Whether the config names this mode. If not, it stands in for a repair, or to judge an earlier winner."""
        return self.name == self.project.mode_name

    @property
    def makes_changes(self) -> bool:
        """Whether its experiments end in changes to the code, rather than in findings."""
        return not (self.is_projects_own and self.project.makes_findings)

    @property
    def scrutiny(self) -> Scrutiny:
        return scrutiny.of(self.project, self._log.past.segment.unit)

    def pays_for_checks(self, baseline: rows.Baseline) -> bool:
        """Whether judging a change asks a model, so that it takes money even with no author to pay."""
        return scrutiny.of(self.project, baseline.unit).asks_model or bool(self.judging_share)

    # Before an experiment

    def require_ready(self) -> None:
        """Raise Blocked if the mode cannot work under the project's config. It runs no command."""
        return

    def prove(self, baseline: rows.Baseline, files: Survey, earlier: rows.Baseline | None) -> Proof:
        """Try `baseline.commit` before any money is spent on it. `earlier` is the segment's last baseline, if any.

        By default, the benchmarks must pass. Raises RunFailed, CommandFailed or Blocked if the commit is unfit.
        """
        with closing(BaseAlone(self._workspace, self._progress, baseline.commit)) as base:
            passed = base.worktree(Side.BASE)
            return Proof(leftovers=list(passed.changes(whole_folders=True)))

    def describe_baseline(self, baseline: rows.Baseline) -> str:
        """A new baseline in a few words, if there is anything to say."""
        return ""

    def prepare(self, base: str) -> None:
        """Get ready for the next experiment."""
        return

    def why_finished(self, base: str, baseline: rows.Baseline) -> str | None:
        """The reason why the work is finished, or None while there is more to do."""
        return None

    def can_try_ideas(self) -> bool:
        """Whether the next experiment can be given a queued idea."""
        return True

    def next_subject(self) -> str:
        """The key of what the next experiment is to work on if it has no idea, in a mode that finds its own work."""
        return ""

    # The prompt

    @abstractmethod
    def brief(self, plan: Plan) -> list[Section]:
        """What the author must know of its task, and of how that is judged."""

    def profile_of(self, version: Proposal) -> str:
        """Where a version spends its time, for its author's next round."""
        return ""

    def prompt(self, plan: Plan, briefing: Briefing = NO_BRIEFING) -> str:
        return self._editing_prompt(plan, briefing).first(may_research=self.may_research(plan))

    def rework_prompt(self, broken: Proposal, failure: Lost, briefing: Briefing) -> str:
        return self._editing_prompt(broken.plan, briefing).rework(broken.account, failure)

    def refine_prompt(self, plan: Plan, result: list[Section], briefing: Briefing) -> str:
        return self._editing_prompt(plan, briefing).refine(result)

    def may_research(self, plan: Plan) -> bool:
        return self.project.research and plan.idea is None and not self.read_only

    def answer_schema(self) -> Schema:
        usual = dict.fromkeys((*REPORT_FIELDS, "revisits", "notes"), TEXT)
        return object_of({**usual, **self.answer_fields}, ["description"])

    # Judging

    def includes_file(self, plan: Plan, path: str, *, is_new: bool) -> bool:
        """Whether a file that the author changed belongs to the candidate."""
        return not (is_new and plan.rules.is_new_test(path))

    def bench(self, proposal: Proposal, note: Callable[[str], None], agent: PaidAgent | None = None) -> Bench:
        return Bench(
            proposal,
            self._workspace,
            self._log,
            self._progress,
            note=note,
            agent=agent,
            runs_benchmarks=not self.commands_may_fail,
            needs_the_machine=self.needs_the_machine(),
        )

    def needs_the_machine(self) -> bool:
        """Whether other projects must wait with their measurements while a candidate's commands run."""
        return True

    def checks_not_previewed(self) -> dict[str, list[Check]]:
        """The checks that apply to this project but not to a preview, by name: they cost money, or are secret."""
        if self.scrutiny.has_critic:
            return {"critic": [critic.approves]}
        return {}

    # Recording

    def account_of(self, proposal: Proposal) -> Account:
        """The author's account, as the row is to have it. Its description becomes the subject of a commit."""
        return proposal.account

    def describe(self, proposal: Proposal, files: list[str]) -> str:
        """The description of an experiment whose author gave none."""
        return rows.describe(files)

    # When the project is done

    def is_watched(self) -> bool:
        """Whether new commits are checked for regressions."""
        return False

    def is_outdated(self) -> bool:
        """Whether the finished work says nothing of the code as it is now, so that `run` should begin again."""
        return False

    def is_overtaken(self) -> bool:
        """Whether the branch has moved on from the work that `run` has just finished."""
        return False

    def _editing_prompt(self, plan: Plan, briefing: Briefing) -> EditingPrompt:
        return EditingPrompt(
            plan=plan,
            past=self._log.past,
            instructions=self.instructions,
            brief=self.brief(plan),
            briefing=briefing,
            minutes=self._workspace.seconds / 60,
            asks_for_change=self.makes_changes,
        )
