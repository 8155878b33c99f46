"""A candidate and its base side by side, in checkouts that are treated alike."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from functools import partial

from autoresearchd.base import locks
from autoresearchd.base.text import head, listing
from autoresearchd.config.schema import Project
from autoresearchd.log import rows
from autoresearchd.loop.attempt import Attempt, Dropped
from autoresearchd.loop.runner import TRIES, RunFailed, Runner, Side, dice, new_seed
from autoresearchd.measure import diagnostics
from autoresearchd.measure.meters.scanner import MetricError, Scanner
from autoresearchd.workspace.workspace import CommandFailed
from autoresearchd.workspace.worktrees import Worktree

_BY_CHANCE = 0.001  # Failures that flakiness alone would cause more often than this teach nothing.
_SEARCH_RUNS = 40  # Runs of the base in search of a failure that only the candidate has shown.
_MOST_FAILURES = 6  # Of the candidate in a row, to tell a broken change from a flaky base.
_RECOUNTS = 3  # A test may be skipped by chance.
_SIDES: tuple[Side, Side] = ("base", "candidate")


class Trial:
    def __init__(self, attempt: Attempt) -> None:
        self.attempt, self.job = attempt, attempt.job
        baseline = attempt.baseline
        tries = TRIES if self.job.past.segment.failures else 1 if baseline.slow else 2
        self.runner = Runner(self.job.workspace, candidate_tries=tries, unit=baseline.unit)
        self.checks = self.job.project.checks  # What each checkout must pass.
        self.readings: list[rows.Readings] = []
        self._tries = tries
        self._stack = ExitStack()
        self._places: dict[Side, Worktree] = {}
        self._letters = dict(zip(_SIDES, dice.sample("ab", 2), strict=True))  # The path tells nothing.

    def place(self, side: Side) -> Worktree:
        """The side's checkout, made and checked on first use. Checks run on both, as they may build or warm things."""
        if side not in self._places:
            attempt = self.attempt
            self.job.progress.phase("measuring", f"checks on the {side}")
            label = f"run-{attempt.number:04d}-{self._letters[side]}"
            commit = attempt.base if side == "base" else attempt.change.commit
            self._places[side] = self.runner.repeating(
                side, lambda: self._stack.enter_context(self.job.workspace.worktree(label, commit)), counted=False
            )
            self.runner.check(side, self._places[side], self.checks)
        return self._places[side]

    def close(self) -> None:
        """Remove the checkouts. Any later use gets fresh ones."""
        self._stack.close()
        self._places.clear()

    def require_untampered(self) -> None:
        """The candidate's code has run by now, and may have rewritten the evaluation or the base."""
        attempt, rules = self.attempt, self.attempt.rules
        for side, place in self._places.items():
            touched = [
                path
                for path, new in place.changes().items()
                if not attempt.is_leftover(path, new=new) and not rules.is_litter(path)
                if not (new and rules.is_new_test(path))
                if rules.is_frozen(path, new=new) or (side == "base" and not new)
            ]
            if touched:
                raise Dropped(
                    "frozen_path", f"running the candidate changed {listing(touched)} in the {side}'s checkout"
                )

    def require_the_same_tests(self) -> None:
        """Code under test can skip its tests, or end their runner with success. Either is quicker than passing."""
        project = self.job.project
        for command in project.commands if project.count_tests else ():
            if loss := self._lasting_loss(command):
                detail = f"`{head(command, 120)}` {loss}. The user can allow that, with `count_tests: false`"
                raise Dropped("checks_failed", detail, repairable=True)

    def _lasting_loss(self, command: str) -> str | None:
        for _ in range(1 if self.attempt.baseline.slow else _RECOUNTS):
            if not self._lost_tests(command):
                return None
            self._run_both(command)
        return self._lost_tests(command)

    def _lost_tests(self, command: str) -> str | None:
        runs = []
        for place in map(self.place, _SIDES):
            output = self.runner.passed.get((place.root, command))
            if output is None or not output.is_whole:
                return None
            runs.append(diagnostics.read(command, output.lines, ok=True, folder=str(place.folder)))
        return diagnostics.fewer_tests(*runs)

    def _run_both(self, command: str) -> None:
        self.job.progress.phase("measuring", "counting the tests again")
        seed = new_seed()
        for side in _SIDES:
            self.runner.repeating(side, partial(self.runner.run, self.place(side), [command], seed))

    def require_no_lucky_pass(self) -> None:
        """A candidate that failed and then passed may be the cause of that, unless the base is as flaky."""
        failures = self.runner.failures
        if failures["candidate"] and not self._base_failures() and not self.attempt.baseline.slow:
            self._search_base(_SEARCH_RUNS)
        if failures["candidate"] > (failures["base"] + TRIES if self._base_failures() else 0):
            detail = "it failed and then passed, more often than the base does"
            raise Dropped("flaky", f"{detail}: {self.runner.last_failure['candidate']}", status="error")

    def blame(self, failure: RunFailed) -> Dropped:
        """The verdict on a run that failed. The idea is blamed only if the base does better."""
        cause, project = failure.cause, self.job.project
        if failure.side == "base":
            return Dropped("flaky", f"the base failed: {cause}", status="error")
        if isinstance(cause, MetricError):
            return Dropped("metric_error", str(cause))
        if cause.result.timed_out:
            return Dropped("timeout", str(cause))
        if self._may_be_flakiness(cause.command):
            return Dropped("flaky", f"the base fails at times too: {cause}", status="error")
        is_check = cause.command in project.benchmarks + project.setup and not _printed_metric(project, cause)
        return Dropped("checks_failed" if is_check else "metric_error", str(cause), repairable=True)

    def _may_be_flakiness(self, command: str) -> bool:
        runner, place, is_slow = self.runner, self._places.get("candidate"), self.attempt.baseline.slow
        before, has_passed = runner.failures["base"], place and (place.root, command) in runner.passed
        if not is_slow:
            self._search_base(_SEARCH_RUNS if has_passed and not self._base_failures() else 1)
        if runner.failures["base"] > before:
            return True
        rate = self._base_failures() / max(self.job.past.segment.tries + runner.tries["base"], 1)
        if is_slow or not place or not rate:
            return rate**self._tries > _BY_CHANCE
        # Flaky failures come in bursts, so the candidate must fail again now that the base has passed.
        for failed in range(self._tries + 1, _MOST_FAILURES + 1):
            if self._passes(place, command):
                return True
            if rate**failed <= _BY_CHANCE:
                return False
        return True

    def _passes(self, place: Worktree, command: str) -> bool:
        with suppress(CommandFailed):
            self.runner.run(place, [command], new_seed())
            return True
        return False

    def _search_base(self, runs: int) -> None:
        """Run on the base the command that failed on the candidate, until it fails there too."""
        runner, deadline = self.runner, time.monotonic() + self.job.workspace.seconds
        command, before = runner.last_failure["candidate"].command, runner.failures["base"]
        with suppress(RunFailed):
            place = self.place("base")
            self.job.progress.phase("measuring", "seeing whether the base fails too")
            while runs and runner.failures["base"] == before and time.monotonic() < deadline:
                runner.check("base", place, [command])
                runs -= 1

    def _base_failures(self) -> int:
        return self.job.past.segment.failures + self.runner.failures["base"]

    def record(self) -> None:
        """Log the readings, whatever the verdict: they teach the noise, and how flaky the base is."""
        runner, attempt = self.runner, self.attempt
        if runner.tries["base"]:
            row = self.readings[0] if self.readings else self.new_readings("metric")
            row.tries, row.failures = runner.tries["base"], runner.failures["base"]
        if self.readings:
            attempt.job.log.append(*self.readings)

    def new_readings(self, series: str) -> rows.Readings:
        attempt = self.attempt
        row = rows.Readings(
            project=self.job.name,
            segment=attempt.baseline.segment,
            series=series,
            tree=attempt.base_tree,
            candidate_tree=attempt.change.tree,
            base=[],
            candidate=[],
        )
        self.readings.append(row)
        return row


@contextmanager
def trial_of(attempt: Attempt, *, alone: bool = True) -> Iterator[Trial]:
    """One project measures at a time on the machine. A trial that mostly waits for a model need not be `alone`."""
    attempt.job.progress.phase("measuring", "waiting for its turn")
    trial = Trial(attempt)
    with locks.hold(locks.MEASURE) if alone else nullcontext():
        try:
            yield trial
        except RunFailed as failure:
            raise trial.blame(failure) from None
        finally:
            trial.close()
            trial.record()


def _printed_metric(project: Project, failure: CommandFailed) -> bool:
    if project.metric.is_wall_time or failure.command not in project.measured:
        return False
    scanner = Scanner(project.metric.label, project.metric.pattern)
    for line in failure.result.output.splitlines():
        scanner.feed(line)
    return scanner.has_seen
