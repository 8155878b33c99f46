"""`fix`: from a failing state to none, one repair an experiment."""

import os

from autoresearchd.base.errors import Blocked
from autoresearchd.base.text import listing
from autoresearchd.experiment.prompt.layout import Section, bullets, commands
from autoresearchd.log import rows
from autoresearchd.log.records import Comparison, Sample
from autoresearchd.loop import census, isolation
from autoresearchd.loop.attempt import Attempt, Dropped
from autoresearchd.loop.census import Census
from autoresearchd.loop.job import Job
from autoresearchd.loop.modes.mode import Mode, Proof
from autoresearchd.loop.trial import Trial, trial_of
from autoresearchd.measure import diagnostics
from autoresearchd.workspace.path_rules import PathRules

ROUNDS = 2
_ROUNDS_IF_FLAKY = 6

_RULES = [
    "Repair the cause of the first error below, and of others only if they share it. If earlier "
    "experiments failed on that one, or its file is frozen, take the next.",
    "The change is kept if the count falls on every run, nothing that passed now fails, and no fewer tests run.",
    "Do not hide an error. A new `noqa`, `type: ignore`, `@ts-ignore`, `eslint-disable`, skip mark or "
    "the like is refused, and so is a change to a linter's config, or a deleted file.",
]


class Fix(Mode):
    name = "fix"
    takes_proposals = False
    proves_winners = True

    def prove(self, proof: Proof) -> None:
        job, found = proof.job, census.of_baseline(proof)
        proof.row.value = len(found.errors)
        _require_something_to_repair(proof, found)
        # Errors of the build may well stay as they are when more is broken, and an unknown tool's cannot be told apart.
        is_telling = any(run.understood for run in found.runs) and not diagnostics.counts(found.runs).get("build")
        if job.project.verify_isolation and not proof.earlier and found.errors and is_telling:
            isolation.require_notice(
                job,
                proof.row.commit,
                proof.files.editable,
                lambda place: Census(job, place).keys == found.keys,
                "The list of errors",
                "it stayed the same",
            )

    def announce(self, job: Job, baseline: rows.Baseline) -> str:
        return baseline.detail.split("\n")[0]

    def plan(self, job: Job, base: str, baseline: rows.Baseline) -> str | None:
        return None if baseline.value else "no errors are left"

    def brief(self, attempt: Attempt) -> list[Section]:
        aim = f"These must come to pass, and for now nothing else counts: {commands(attempt.job.project.commands)}."
        return [
            Section("## The task", bullets([aim, *_RULES]), 2),
            Section("## The errors, in the order to take them", attempt.baseline.detail, 6),
        ]

    def compare(self, attempt: Attempt) -> None:
        census.refuse_suppressions(attempt)
        counts = Comparison(series="errors", base=attempt.base, tree=attempt.change.tree)
        attempt.evidence.comparisons.append(counts)
        with trial_of(attempt) as trial:
            trial.checks = []
            first = _round(trial, counts, None)
            for _ in range(1, _ROUNDS_IF_FLAKY if attempt.job.past.segment.failures else ROUNDS):
                _round(trial, counts, first)
            trial.require_untampered()


def _require_something_to_repair(proof: Proof, found: Census) -> None:
    """A test's type errors may be repaired elsewhere. Its lint cannot, nor the types of a file that a command names."""
    rules = PathRules(proof.job.project, proof.files.pinned)
    out_of_reach = [
        path
        for error in found.errors
        if error.file and not rules.is_editable(path := os.path.normpath(error.file))
        if error.stage == "lint" or (error.stage == "types" and path in proof.files.pinned)
    ]
    if out_of_reach:
        text = (
            f"{len(out_of_reach)} of {found.tally()} lie in files that the agent may not change: "
            f"{listing(sorted(set(out_of_reach)))}. List them under `unfrozen` or `scope`, or repair them yourself."
        )
        if len(out_of_reach) == len(found.errors):
            raise Blocked(text)
        proof.job.progress.note(text)


def _round(trial: Trial, counts: Comparison, first: tuple[Census, Census] | None) -> tuple[Census, Census]:
    """Both sides, once. A later round must agree with the first, or a lucky pass could count as a repair."""
    attempt, job, places = trial.attempt, trial.job, [trial.place("base"), trial.place("candidate")]
    job.progress.phase("measuring", f"counting errors, round {len(counts.samples) // 2 + 1}")
    base, candidate = (Census(job, place) for place in places)
    for side, each in (("base", base), ("candidate", candidate)):
        counts.samples.append(
            Sample(side=side, seed=0, value=len(each.errors), guards={**diagnostics.counts(each.runs)})
        )
    trial.runner.tries["base"] += 1
    if base.keys != (first[0] if first else base).keys or len(base.errors) != attempt.baseline.value:
        trial.runner.failures["base"] += 1
        raise Dropped("flaky", f"the base's errors vary from run to run; now it has {base.describe()}", status="error")
    attempt.evidence.metric = census.measurement("errors", len(base.errors), len(candidate.errors), len(counts.samples))
    try:
        census.require_no_regression(base, candidate)
        if not diagnostics.is_progress(base.runs, candidate.runs):
            reason = "worse" if len(candidate.errors) > len(base.errors) else "not_better"
            raise Dropped(reason, f"the base has {base.tally()}, and the change leaves {candidate.describe()}")
    except Dropped as dropped:
        if first is None:
            raise
        raise Dropped("flaky", f"it did not hold on another run: {dropped.detail}", status="error") from None
    return base, candidate
