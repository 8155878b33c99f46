"""What `run --fix` makes of a finding: an experiment that must repair it."""

from autoresearchd.base import locks
from autoresearchd.base.text import listing, one_line
from autoresearchd.experiment.prompt.layout import Section, bullets, commands, quoted
from autoresearchd.log import records, rows, wording
from autoresearchd.log.fold.findings import Known
from autoresearchd.log.records import Comparison
from autoresearchd.loop import census
from autoresearchd.loop.attempt import Attempt, Dropped
from autoresearchd.loop.census import Census
from autoresearchd.loop.job import Job
from autoresearchd.loop.modes import citations, debug
from autoresearchd.loop.modes.mode import Mode, Proof
from autoresearchd.loop.trial import trial_of
from autoresearchd.worker import halts
from autoresearchd.workspace import implied


class Repair(Mode):
    name = "repair"
    takes_proposals = False
    proves_winners = True

    def prove(self, proof: Proof) -> None:
        census.of_baseline(proof)

    def brief(self, attempt: Attempt) -> list[Section]:
        known, project = _known(attempt), attempt.job.project
        finding, files = known.finding, records.read(project.name, known.experiment, "patch").decode(errors="replace")
        lines = [
            f"Repair the cause of this, and nothing else: {wording.finding(finding)}",
            *filter(None, [finding.scenario]),
        ]
        lines += ["The reproduction must then pass. It is run for you, so do not add its files."] * bool(
            finding.reproduction
        )
        lines += [f"Nothing that passes in these may fail: {commands(project.benchmarks)}."] * bool(project.benchmarks)
        return [
            Section("## The task", bullets(lines), 4),
            Section("## The code", quoted(finding.quote), 2),
            Section("## The reproduction's files", quoted(files) if finding.reproduction else "", 5),
        ]

    def describe(self, attempt: Attempt, files: list[str]) -> str:
        return one_line(f"repair: {_known(attempt).finding.title}", 100)

    def compare(self, attempt: Attempt) -> None:
        census.refuse_suppressions(attempt)
        job, known = attempt.job, _known(attempt)
        runs = Comparison(
            series="reproduction" if known.finding.reproduction else "review",
            base=attempt.base,
            tree=attempt.change.tree,
        )
        attempt.evidence.comparisons.append(runs)
        with trial_of(attempt) as trial:
            trial.checks = []
            if known.finding.reproduction:
                _require_reproduction_to_pass(attempt, known, runs)
                _hold_if_reproduction_changed(attempt, known.finding.reproduction)
            else:
                attempt.evidence.basis = "unverified"
            if job.project.benchmarks:
                census.require_no_regression(Census(job, trial.place("base")), Census(job, trial.place("candidate")))
                trial.require_untampered()


def is_due(job: Job) -> bool:
    return job.fix and bool(job.past.findings.to_repair()) and len(job.past.held) < halts.MOST_HELD


def next_finding(job: Job, base: str) -> int | None:
    """The gravest that wants a repair. One that has gone meanwhile is marked as fixed, at no cost."""
    for known in job.past.findings.to_repair() if is_due(job) else []:
        if _is_there(job, base, known):
            return known.finding.id
        job.progress.note(f"finding {known.finding.id} is no longer there")
        job.log.append(rows.FindingUpdate(project=job.name, id=known.finding.id, status="fixed"))
    return None


def _is_there(job: Job, base: str, known: Known) -> bool:
    finding = known.finding
    if not finding.reproduction:  # Held repairs are left out: they may yet be rejected.
        now = citations.Source(job, job.workspace.tip()).follow(finding)
        if now.status == "open" and now.file != finding.file:
            job.log.append(now)
        return now.status == "open"
    with locks.hold(locks.MEASURE), debug.reproducing(job, base, known.experiment) as place:
        return place is None or any(debug.failure_of(job, place, finding.reproduction) for _ in range(debug.RUNS))


def _require_reproduction_to_pass(attempt: Attempt, known: Known, runs: Comparison) -> None:
    job, command = attempt.job, known.finding.reproduction
    for commit in (attempt.change.commit, attempt.base):
        with debug.reproducing(job, commit, known.experiment) as place:
            if place is None:
                raise Dropped(
                    "conflict", "a file of the reproduction is in the code already, with other content", repairable=True
                )
            for _ in range(debug.RUNS):
                failure = debug.failure_of(job, place, command)
                if failure and commit != attempt.base:
                    raise Dropped("checks_failed", f"the reproduction still fails: {failure}", repairable=True)
                if not failure and commit == attempt.base:
                    raise Dropped("flaky", "the reproduction passed without the repair too", status="error")
    for _ in range(debug.RUNS):
        runs.add_pair(1, 0)
    attempt.evidence.metric = census.measurement("failing_reproductions", 1, 0, len(runs.samples))


def _hold_if_reproduction_changed(attempt: Attempt, command: str) -> None:
    """A file that the command names may hold the bug, or only the lines that show it."""
    named = implied.named_paths([command]) | implied.recipe_paths([command])
    if edited := sorted(named & attempt.change.files.keys()):
        attempt.evidence.basis = "unverified"
        attempt.note(f"read this closely: it changes {listing(edited)}, which its reproduction runs")


def _known(attempt: Attempt) -> Known:
    return attempt.job.past.findings.known[attempt.origin.repairs or 0]
