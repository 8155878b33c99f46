"""What `run --fix` makes of a finding: an experiment that must repair it."""

from autoresearchd.base.text import bullets, listing, one_line, quoted
from autoresearchd.experiment.bench import Bench
from autoresearchd.experiment.checks import commands, critic, limits
from autoresearchd.experiment.mode import Mode, Proof
from autoresearchd.experiment.model import PASSED, Errored, Evidence, Lost, Plan, Proposal, Result
from autoresearchd.experiment.prompt.layout import Section
from autoresearchd.log import rows, wording
from autoresearchd.log.fold.findings import KnownFinding
from autoresearchd.log.fold.past import Past
from autoresearchd.log.words import Basis, FindingStatus, Reason, Series
from autoresearchd.measure import machine
from autoresearchd.measure.count_errors import ErrorCount
from autoresearchd.measure.sides import BASE_FIRST
from autoresearchd.modes.findings.reproduction import RUNS, Reproduction
from autoresearchd.modes.findings.source import Source
from autoresearchd.modes.fix import errors
from autoresearchd.workspace.failure import CommandFailed
from autoresearchd.workspace.scope import command_words
from autoresearchd.workspace.scope.survey import Survey
from autoresearchd.workspace.workspace import Workspace

_FILES_CLASH = Lost(
    Reason.CONFLICT, "a file of the reproduction is in the code already, with other content", is_reworkable=True
)


def makes_reproduction_pass(proposal: Proposal, bench: Bench) -> Result:
    """Without a reproduction, only the user can tell whether the flaw is repaired."""
    reproduction = _reproduction(_known(proposal.plan, bench.past), bench.workspace)
    if not reproduction.command:
        bench.begin_comparison(Series.REVIEW)
        return Evidence(basis=Basis.UNVERIFIED)

    bench.begin_comparison(Series.REPRODUCTION)
    bench.sides.report("running the reproduction")
    if lost := _unless_passing(reproduction, proposal.candidate.commit):
        return lost
    if verdict := _unless_failing(reproduction, proposal.plan.base):
        return verdict

    # A file that the command names may hold the bug, or only the lines that show it.
    named = command_words.named_paths([reproduction.command]) | command_words.recipe_paths([reproduction.command])
    if edited := sorted(named.intersection(proposal.candidate.files)):
        bench.note(f"read this closely: it changes {listing(edited)}, which its reproduction runs")
        return Evidence(basis=Basis.UNVERIFIED)
    return PASSED


def breaks_nothing(proposal: Proposal, bench: Bench) -> Result:
    if not bench.project.benchmarks:
        return PASSED
    base, candidate = [ErrorCount(bench.workspace, bench.sides.worktree(side)) for side in BASE_FIRST]
    return errors.regression(base, candidate) or PASSED


class Repair(Mode):
    name = "repair"
    checks = (
        *limits.ALL,
        errors.hides_none,
        makes_reproduction_pass,
        breaks_nothing,
        commands.left_evaluation_alone,
        critic.is_more_than_a_seed,
        critic.approves,
    )
    commands_may_fail = True
    queues_next_ideas = False

    def next_finding(self, base: str) -> int | None:
        """The gravest finding that wants a repair. One that has gone meanwhile is marked as fixed, at no cost."""
        for known in self._log.past.findings.to_repair():
            number = known.finding.id
            if self._is_still_there(known, base):
                return number
            self._progress.note(f"finding {number} is no longer there")
            self._log.append(rows.FindingUpdate(project=self.project.name, id=number, status=FindingStatus.FIXED))
        return None

    def prove(self, baseline: rows.Baseline, files: Survey, earlier: rows.Baseline | None) -> Proof:
        _, proof = errors.count_on_base(self._workspace, self._progress, baseline.commit)
        return proof

    def can_try_ideas(self) -> bool:
        return False

    def brief(self, plan: Plan) -> list[Section]:
        known = _known(plan, self._log.past)
        finding = known.finding
        lines = [f"Repair the cause of this, and nothing else: {wording.finding(finding)}"]
        files = ""
        if finding.scenario:
            lines.append(finding.scenario)
        if finding.reproduction:
            lines.append("The reproduction must then pass. It is run for you, so do not add its files.")
            files = _reproduction(known, self._workspace).patch.decode(errors="replace")
        if self.project.benchmarks:
            lines.append(f"Nothing that passes in these may fail: {wording.commands(self.project.benchmarks)}.")
        return [
            Section("## The task", bullets(lines), 4),
            Section("## The code", quoted(finding.quote), 2),
            Section("## The reproduction's files", quoted(files), 5),
        ]

    def describe(self, proposal: Proposal, files: list[str]) -> str:
        return one_line(f"repair: {_known(proposal.plan, self._log.past).finding.title}", 100)

    def _is_still_there(self, known: KnownFinding, base: str) -> bool:
        if not known.finding.reproduction:
            return self._is_still_quoted(known.finding)
        reproduction = _reproduction(known, self._workspace)
        try:
            with machine.exclusive(self._progress, "reproduction"):
                self._progress.measuring("running the reproduction")
                with reproduction.set_up_on(base) as worktree:
                    return worktree is None or any(reproduction.failure_in(worktree) for _ in range(RUNS))
        except CommandFailed:  # The set-up fails. The baseline comes next, and says so.
            return True

    def _is_still_quoted(self, finding: rows.Finding) -> bool:
        """This looks at the branch, and not at held repairs, which may yet be rejected."""
        now = Source(self._workspace, self._log.past.findings, self._workspace.tip()).follow(finding)
        if now.status == FindingStatus.OPEN and now.file != finding.file:
            self._log.append(now)
        return now.status == FindingStatus.OPEN


def _known(plan: Plan, past: Past) -> KnownFinding:
    return past.findings.known[plan.finding or 0]


def _reproduction(known: KnownFinding, workspace: Workspace) -> Reproduction:
    return Reproduction(workspace, known.finding.reproduction, known.experiment)


def _unless_passing(reproduction: Reproduction, commit: str) -> Lost | None:
    with reproduction.set_up_on(commit) as worktree:
        if worktree is None:
            return _FILES_CLASH
        for _ in range(RUNS):
            if failure := reproduction.failure_in(worktree):
                return Lost(Reason.CHECKS_FAILED, f"the reproduction still fails: {failure}", is_reworkable=True)
    return None


def _unless_failing(reproduction: Reproduction, commit: str) -> Lost | Errored | None:
    with reproduction.set_up_on(commit) as worktree:
        if worktree is None:
            return _FILES_CLASH
        if not all(reproduction.failure_in(worktree) for _ in range(RUNS)):
            return Errored(Reason.FLAKY, "the reproduction passed without the repair too")
    return None
