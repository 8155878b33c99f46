"""The paired comparison: runs are taken until the statistics have decided."""

from dataclasses import replace
from functools import partial

from autoresearchd.config.schema import Project
from autoresearchd.log import rows, wording
from autoresearchd.log.fold.segment import Segment
from autoresearchd.log.records import Comparison, Sample
from autoresearchd.loop.runner import Series, Side, awake, dice, new_seed, noise_of, rule_for
from autoresearchd.loop.trial import Trial
from autoresearchd.stats.comparison import Decision
from autoresearchd.stats.screen import needs_base_run, screen
from autoresearchd.stats.sequential import decide, pair_order


def compare(trial: Trial, series: Series, *, or_equal: bool) -> Decision:
    attempt, job = trial.attempt, trial.job
    comparison = Comparison(
        series=series,
        base=attempt.base,
        tree=attempt.change.tree,
        rule=rule_for(job.project, series, or_equal=or_equal),
        noise=noise_of(job.project, job.past.segment, series),
    )
    attempt.evidence.comparisons.append(comparison)
    if attempt.baseline.slow and series == "metric":
        first_look = _screen(trial, comparison)
        if first_look.outcome != "more":
            return first_look
        trial.close()  # The candidate has run once more than the base, and may have left something behind.
    elif trial.runner.needs_warm_up and not attempt.baseline.slow and not comparison.noise.constant:
        _warm_up(trial, series)
    return _pairs(trial, series, comparison)


def measurement(project: Project, decision: Decision, unit: str) -> rows.Measurement:
    interval = decision.interval
    if interval and project.direction == "lower" and min(decision.before, decision.after) > 0:
        interval = interval[0], min(interval[1], 1.0)  # A time or a size cannot fall by more than all of it.
    return rows.Measurement(
        name=project.label,
        before=decision.before,
        after=decision.after,
        runs=decision.runs,
        gain=decision.gain,
        interval=interval,
        unit=unit,
    )


def _warm_up(trial: Trial, series: Series) -> None:
    seed = new_seed()
    for side in ("candidate", "base"):  # In this order, since for many candidates the first run is the last.
        place = trial.place(side)
        trial.job.progress.phase("measuring", f"warming up the {side}")
        trial.runner.sample(side, place, series, seed)


def _pairs(trial: Trial, series: Series, comparison: Comparison) -> Decision:
    places = {side: trial.place(side) for side in ("candidate", "base")}
    readings, order = trial.new_readings(series), pair_order(dice)
    decision = decide([], comparison.noise, comparison.rule)

    def pair(candidate_first: bool) -> list[Sample]:
        sides: tuple[Side, Side] = ("candidate", "base") if candidate_first else ("base", "candidate")
        seed = new_seed()
        return [trial.runner.sample(side, places[side], series, seed) for side in sides]

    while decision.outcome == "more":
        so_far = f", so far {wording.percent(decision.gain)}" if decision.gain is not None else ""
        step = f"pair {len(readings.base) + 1}"
        trial.job.progress.phase("measuring", f"{step}{so_far}" if series == "metric" else f"holdout {step}")
        comparison.samples += awake(partial(pair, next(order)))
        pairs = comparison.pairs()
        readings.base, readings.candidate = [one for one, _ in pairs], [other for _, other in pairs]
        readings.seed = comparison.samples[-1].seed
        decision = decide(pairs, comparison.noise, comparison.rule)
    return decision


def _screen(trial: Trial, comparison: Comparison) -> Decision:
    """For a slow metric: one run of the candidate, against what is already known of the base."""
    known, seed, since = _known_readings(trial.job.past.segment, trial.attempt.base_tree)

    def single(side: Side) -> float:
        place = trial.place(side)
        trial.job.progress.phase("measuring", f"one run of the {side}")
        sample = awake(lambda: trial.runner.sample(side, place, "metric", seed))
        comparison.screening.append(sample)
        readings = trial.new_readings("metric")
        readings.seed = seed
        (readings.base if side == "base" else readings.candidate).append(sample.value)
        return sample.value

    renew = needs_base_run(known, since)
    seed = new_seed() if renew else seed
    reading = single("candidate")
    if renew:
        known.append(single("base"))
    noise = replace(comparison.noise, shared=comparison.noise.shared or _reads_seed(trial))
    return replace(screen(reading, known, noise, comparison.rule), runs=len(comparison.screening))


def _reads_seed(trial: Trial) -> bool:
    """The few pairs of a slow metric may not show that its noise is the seed's."""
    name, job = "AUTORESEARCH_SEED", trial.job
    is_in_code = job.repository.git.maybe("grep", "-q", "-I", "-F", "-e", name, trial.attempt.base) is not None
    return is_in_code or any(name in command for command in job.project.measured)


def _known_readings(segment: Segment, tree: str) -> tuple[list[float], int, int]:
    """The readings of a tree, the seed of the last, and how many single runs of other trees came after it."""
    known: list[float] = []
    seed = since = 0
    for row in segment.readings.get("metric", []):
        values = row.base if row.tree == tree else row.candidate if row.candidate_tree == tree and row.base else []
        known += values
        seed, since = (row.seed, 0) if values else (seed, since + 1)
    return known, seed, since
