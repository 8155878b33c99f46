"""Running commands that may fail, and reading their errors."""

from collections import Counter

from autoresearchd.base.text import count, head, listing, printable, tail
from autoresearchd.experiment.prompt.layout import bullets, quoted
from autoresearchd.log import rows
from autoresearchd.loop.attempt import Attempt, Dropped
from autoresearchd.loop.job import Job
from autoresearchd.loop.modes.mode import Proof
from autoresearchd.loop.runner import new_seed
from autoresearchd.measure import diagnostics
from autoresearchd.modes.fix import suppression
from autoresearchd.workspace.workspace import CommandFailed, last_lines
from autoresearchd.workspace.worktrees import Worktree

_SHOWN = 15


class Census:
    """Every command is run, whether or not those before it pass."""

    def __init__(self, job: Job, place: Worktree) -> None:
        self.runs: list[diagnostics.Run] = []
        self.timed_out: list[str] = []
        self._outputs: dict[str, str] = {}
        for command in job.project.commands:
            self._run(job, place, command)
        self.errors = diagnostics.in_order(self.runs)

    @property
    def keys(self) -> Counter[tuple[str, str]]:
        return Counter((run.command, error.key) for run in self.runs for error in run.errors)

    def tally(self) -> str:
        stages = ", ".join(f"{number} {stage}" for stage, number in diagnostics.counts(self.runs).items() if number)
        return count(len(self.errors), "error") + f" ({stages})" * bool(stages)

    def describe(self) -> str:
        """The count, the first errors, and the output of the command that has the very first."""
        if not self.errors:
            return self.tally()
        command = next(run.command for run in self.runs if self.errors[0] in run.errors)
        listed = head(bullets([f"{error.stage}: {error.text}" for error in self.errors[:_SHOWN]]), 1600)
        return printable(
            f"{self.tally()}\n{listed}\n\n`{head(command, 120)}` ends:\n\n{quoted(tail(self._outputs[command], 1000))}"
        )

    def _run(self, job: Job, place: Worktree, command: str) -> None:
        output, env = diagnostics.Transcript(), {"AUTORESEARCH_SEED": str(new_seed())}
        try:
            result = job.workspace.check(place, command, env=env, on_line=output.feed)
        except CommandFailed as failure:
            result = failure.result
        if result.timed_out:
            self.timed_out.append(command)
        self._outputs[command] = last_lines(result.output) + "\n[ended at the time limit]" * result.timed_out
        self.runs.append(
            diagnostics.read(command, [] if result.timed_out else output.lines, ok=result.ok, folder=str(place.folder))
        )


def of_baseline(proof: Proof) -> Census:
    """Nothing is taken to pass until it has passed twice."""
    job = proof.job
    with job.workspace.worktree("run-0000-a", proof.row.commit) as place:
        job.progress.phase("measuring", "baseline: counting errors")
        census = Census(job, place)
        census = census if census.errors else Census(job, place)
        proof.row.leftovers = list(place.changes(whole_folders=True))
    proof.row.detail = census.describe() if census.runs else ""
    return census


def refuse_suppressions(attempt: Attempt) -> None:
    if found := suppression.added(attempt.change.patch):
        raise Dropped("suppression", f"{listing(found)}, which hides an error instead of repairing it")


def require_no_regression(base: Census, candidate: Census) -> None:
    if hung := [command for command in candidate.timed_out if command not in base.timed_out]:
        raise Dropped("timeout", f"`{head(hung[0], 120)}` ran past the time limit")
    if problem := diagnostics.regression(base.runs, candidate.runs):
        raise Dropped("checks_failed", f"{problem}\n{candidate.describe()}", repairable=True)


def measurement(name: str, before: int, after: int, runs: int) -> rows.Measurement:
    """A count has no noise, so it has no interval. Where a repair has uncovered errors, it has no gain either."""
    return rows.Measurement(
        name=name, before=before, after=after, runs=runs, gain=1 - after / before if after < before else None
    )
