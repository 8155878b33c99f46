"""`improve`: a number gets better, by more than its noise."""

import math

from autoresearchd.agents import sweep
from autoresearchd.config.schema import Project
from autoresearchd.experiment.checks import guards, simplicity
from autoresearchd.experiment.prompt.layout import Section, bullets, commands
from autoresearchd.log import rows, summary, wording
from autoresearchd.loop import calibration
from autoresearchd.loop.attempt import Attempt, Dropped
from autoresearchd.loop.compare import compare, measurement
from autoresearchd.loop.job import Job
from autoresearchd.loop.modes.mode import Mode, Proof
from autoresearchd.loop.runner import RunFailed
from autoresearchd.loop.trial import Trial, trial_of
from autoresearchd.workspace.toolchains import table


class Improve(Mode):
    name = "improve"

    def prove(self, proof: Proof) -> None:
        calibration.Calibration(proof).run()

    def announce(self, job: Job, baseline: rows.Baseline) -> str:
        warning = too_brief(job.project, baseline.value)
        return calibration.summary(job, baseline) + f". {warning}" * bool(warning)

    def plan(self, job: Job, base: str, baseline: rows.Baseline) -> str | None:
        if not job.project.is_sweep:
            return None
        move = sweep.next_move(
            job.project.agent.parameters, sweep.committed(job.workspace, base), job.past.segment.settings
        )
        return None if move else "no neighbouring setting is better (agent.parameters)"

    def brief(self, attempt: Attempt) -> list[Section]:
        return [Section("## Measurement", _measurement(attempt), 1.5)]

    def compare(self, attempt: Attempt) -> None:
        with trial_of(attempt) as trial:
            for rung in (
                require_gain,
                Trial.require_the_same_tests,
                Trial.require_no_lucky_pass,
                _guards,
                require_gain_held_out,
                Trial.require_untampered,
            ):
                rung(trial)


def require_gain(trial: Trial) -> None:
    attempt, project = trial.attempt, trial.job.project
    trial.place("candidate")  # Its checks come first.
    decision = compare(
        trial, "metric", or_equal=project.keep_simpler and simplicity.removes_code(trial.job.repository, attempt.change)
    )
    attempt.evidence.metric = measurement(project, decision, attempt.baseline.unit)
    if decision.outcome == "no_worse":
        attempt.evidence.reason = "simpler"
    elif decision.outcome == "below_min_effect":
        least = wording.percent(project.metric.min_effect or 0)
        raise Dropped("not_better", f"a gain, dropped only because it is below metric.min_effect ({least})")
    elif decision.outcome != "better":
        raise Dropped(decision.outcome, "")


def _guards(trial: Trial) -> None:
    attempt, past = trial.attempt, trial.job.past
    beneath = [held for held in past.held if held.id < attempt.number]
    for guard in trial.job.project.guards:
        own = guards.factor(guard, attempt.evidence.comparisons[0].pairs(guard.name))
        earlier = past.guards.get(guard.name, 1.0) * math.prod(held.guards.get(guard.name, 1.0) for held in beneath)
        attempt.evidence.guards[guard.name] = own
        if not guards.holds(guard, earlier, own):
            raise Dropped(
                "guard_failed",
                f"{guard.name} is {guards.cost(guard, own):.1%} worse, which makes "
                f"{guards.cost(guard, earlier * own):.1%} over all merges; the limit is {guard.max_regression:.1%}",
            )


def require_gain_held_out(trial: Trial) -> None:
    """Nothing that the holdout printed goes into a detail, since details go into prompts."""
    if not (trial.job.project.holdout or trial.job.project.cases):
        return
    try:
        decision = compare(trial, "holdout", or_equal=trial.attempt.evidence.reason == "simpler")
    except RunFailed as failure:
        if failure.side == "base":
            raise Dropped("flaky", "the holdout failed on the base", status="error") from None
        raise Dropped("holdout_failed", "the candidate fails on held-out cases") from None
    if decision.outcome not in ("better", "no_worse"):
        raise Dropped("holdout_failed", "the gain does not show on held-out cases")


def too_brief(project: Project, value: float | None) -> str | None:
    return table.too_brief(project.measured, value) if project.metric.is_wall_time and value is not None else None


def describe_metric(project: Project) -> str:
    if project.metric.is_wall_time and table.timing_note(project.measured):
        return (
            f"The metric is the time of {commands(project.measured)}, in seconds. Of Go's commands, only the time "
            f"that the tests run counts: compiling and linking do not. {project.direction.capitalize()} is better."
        )
    subject = "the wall time of" if project.metric.is_wall_time else f"`{project.metric.label}`, printed by"
    return f"The metric is {subject} {commands(project.measured)}. {project.direction.capitalize()} is better."


def _measurement(attempt: Attempt) -> str:
    project, latest = attempt.job.project, attempt.job.past.segment.proved.get(attempt.base)
    lines = [describe_metric(project)]
    if latest is not None:
        lines.append(f"It now stands at {wording.number(latest, attempt.baseline.unit)}.")
    if (best := summary.best(project, attempt.job.past)) and best.metric:
        lines.append(f"The best so far is {wording.number(best.metric.after, best.metric.unit)}, from #{best.id}.")
    if project.metric.target is not None:
        lines.append(f"The target is {wording.number(project.metric.target)}.")
    if project.metric.min_effect:
        lines.append(f"A gain below {project.metric.min_effect:.2%} is not kept.")
    if attempt.baseline.slow:
        lines.append("The metric is slow. Do not run it yourself: it is measured for you when you finish.")
    if checks := project.checks if attempt.baseline.slow else project.benchmarks:
        lines.append(f"These must pass{', and run no fewer tests' * project.count_tests}: {commands(checks)}.")
    if attempt.job.past.segment.failures:
        lines.append(
            "The commands are flaky: at times they fail on unchanged code. Repeat a run that fails before you blame "
            "your change, and put no such failure in `learned`."
        )
    for guard in project.guards:
        lines.append(f"`{guard.name}` ({guard.direction} is better) may lose {guard.max_regression:.1%} in all.")
    if project.holdout:
        lines.append("The gain must also show on cases that you cannot see.")
    if project.keep_simpler:
        lines.append("A change that removes code and is no worse is kept too.")
    return bullets(lines)
