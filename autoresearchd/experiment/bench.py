"""What a check has to work with while it judges one proposal."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Self

from autoresearchd.experiment.model import Evidence, Proposal, Result
from autoresearchd.experiment.paid_agent import PaidAgent
from autoresearchd.experiment.readings import readings_of
from autoresearchd.log.fold.past import Past
from autoresearchd.log.progress import Progress
from autoresearchd.log.project_log import ProjectLog
from autoresearchd.log.records import Comparison
from autoresearchd.log.words import Series, Side
from autoresearchd.measure import flaky, machine
from autoresearchd.measure.sides import Sides
from autoresearchd.workspace.workspace import Workspace
from autoresearchd.workspace.worktrees import Worktree


class Bench:
    """The candidate and its base side by side, the project's past, and a fresh agent to ask.

    Use it in a `with` block. At the end its worktrees are removed and its readings logged, whatever the verdict.
    """

    def __init__(
        self,
        proposal: Proposal,
        workspace: Workspace,
        log: ProjectLog,
        progress: Progress,
        *,
        note: Callable[[str], None],
        agent: PaidAgent | None,
        runs_benchmarks: bool,
        needs_the_machine: bool,
    ) -> None:
        self.workspace = workspace
        self.project = workspace.project
        self.scrutiny = proposal.plan.scrutiny
        self.note = note  # Adds a remark to the experiment's row.
        self.evidence = Evidence()  # Of the checks so far.
        self._logged = 0  # So many of its comparisons are in the log already.
        self._proposal = proposal
        self._log = log
        self._progress = progress
        self._agent = agent
        self._needs_the_machine = needs_the_machine
        self._is_slow = proposal.plan.baseline.slow
        self._machine: ExitStack | None = None  # Set while it is ours.
        self._sides = Sides(
            workspace,
            progress,
            {Side.BASE: proposal.plan.base, Side.CANDIDATE: proposal.candidate.commit},
            keeps_base=True,
            candidate_tries=flaky.candidate_tries(log.past.segment, is_slow=self._is_slow),
            runs_benchmarks=runs_benchmarks,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.release()
        if readings := readings_of(self._proposal, self.evidence.comparisons[self._logged :], self._sides.runner):
            self._log.append(*readings)

    @property
    def past(self) -> Past:
        return self._log.past

    @property
    def repeats(self) -> int:
        """How often this change has been measured before, whoever proposed it. Each repeat faces a stricter test."""
        if self._proposal.settings:  # A sweep makes the same edit beside other settings, which is another question.
            return 0
        return self.past.times_measured.get(self._proposal.candidate.fingerprint, 0)

    @property
    def agent(self) -> PaidAgent:
        assert self._agent, "a proposal with an earlier win is judged without an agent"
        return self._agent

    @property
    def sides(self) -> Sides:
        """The base and the candidate. The first use waits for the machine, on which one project measures at a time."""
        if self._machine is None:
            self._machine = ExitStack()
            if self._needs_the_machine:
                self._machine.enter_context(machine.exclusive(self._progress))
        return self._sides

    @property
    def opened(self) -> dict[Side, Worktree]:
        """The worktrees that have been used so far. Reading them does not wait for the machine."""
        return self._sides.opened

    @property
    def flakiness(self) -> flaky.Flakiness:
        return flaky.Flakiness(self.sides, self.past.segment, is_slow=self._is_slow)

    def release(self) -> None:
        """Remove the worktrees, and let other projects measure."""
        try:
            self._sides.close()
        finally:
            self.let_others_measure()

    def let_others_measure(self) -> None:
        """Give up the machine until `sides` is next used. A check does this before it waits for a model."""
        if self._machine is not None:
            self._machine.close()
            self._machine = None

    def carry_over(self, evidence: Evidence) -> None:
        """Go on from the checks that the same candidate has passed on another bench."""
        self.evidence = evidence
        self._logged = len(evidence.comparisons)

    def begin_comparison(self, series: Series) -> Comparison:
        """A place for raw samples. They are saved even if the check that takes them is cut short."""
        comparison = Comparison(series=series, base=self._proposal.plan.base, tree=self._proposal.candidate.tree)
        self.keep_samples(comparison)
        return comparison

    def keep_samples(self, comparison: Comparison) -> None:
        self.evidence += Evidence(comparisons=[comparison])


Check = Callable[[Proposal, Bench], Result]
