"""Measuring a done project again when its branch moves. No agent runs, so it costs nothing."""

from autoresearchd.base.text import count, head, printable
from autoresearchd.gate import clock
from autoresearchd.log import rows, wording
from autoresearchd.log.fold import watch
from autoresearchd.loop import baseline, hooks
from autoresearchd.loop.duel import Duel, duel, under_yardstick_of
from autoresearchd.loop.job import Job
from autoresearchd.loop.runner import RunFailed
from autoresearchd.worker import halts
from autoresearchd.workspace.survey import survey

ADVANCE = 5  # Experiments.


def look(job: Job) -> None:
    past = job.past
    is_measured, is_mended = job.project.mode == "improve", job.project.mode == "fix" and not past.segment.latest
    if not (job.project.watch and past.segment.baseline and (is_measured or is_mended or past.watch.is_failing)):
        return
    tip = job.workspace.tip()
    if tip != past.watch.seen and not clock.reasons(job.config):
        seen = _observe(job, past.watch.reference, tip)
        job.progress.note(
            f"watching {tip[:7]}, {seen.outcome}: {wording.evidence(seen.metric) if seen.metric else seen.detail}"
        )
        _log(job, [seen], job.past.watch.alarm(seen))
        _follow_evaluation(job, seen)
    if is_measured and job.past.watch.suggestion is None and (stale := watch.staleness(job.past.last_gain)):
        _log(job, [], ("stale", stale))


def _follow_evaluation(job: Job, seen: rows.Observation) -> None:
    """If the code is no worse, but a new benchmark puts it short of its target, a new segment takes up the work."""
    past, project = job.past, job.project
    if project.metric.target is None or seen.outcome == "failing" or seen.loss or past.segment.baseline is None:
        return
    is_in_doubt = seen.metric is None or not halts.has_reached_target(project, past)
    if is_in_doubt and survey(job.repository, project, seen.commit).frozen_digest != past.segment.baseline.frozen:
        baseline.ensure(job, seen.commit)


def _log(job: Job, logged: list[rows.Known], alarm: tuple[str, str] | None) -> None:
    if alarm is None:
        return job.log.append(*logged)
    (kind, detail), project = alarm, job.project
    granted = ADVANCE if project.auto_advance and kind != "stale" and not project.is_sweep else 0
    job.log.append(*logged, rows.Suggestion(project=job.name, kind=kind, detail=detail, experiments=granted))
    job.progress.note(detail.split("\n")[0] + f"; starting {count(granted, 'experiment')}" * bool(granted))
    return hooks.notify(job, "suggestion", detail, kind=kind, experiments=granted)


def _observe(job: Job, base: str, tip: str) -> rows.Observation:
    row = rows.Observation(project=job.name, commit=tip, base=base, outcome="unknown", loss=job.past.watch.loss)
    with duel(job, job.past.segment, f"watching {tip[:7]}") as both:
        try:
            _compare(job, both, row)
        except RunFailed as failure:
            row.outcome = "failing" if failure.side == "candidate" else "unknown"
            told = f"{base[:7]} cannot be measured in the same way: " * (failure.side == "base")
            row.detail = head(printable(f"{told}{failure}"), 3000)
    return row


def _compare(job: Job, both: Duel, row: rows.Observation) -> None:
    both.enter("candidate", row.commit)
    if not job.project.measured:
        row.outcome, row.detail = "passing", "every command passes"
    elif not job.repository.has(row.base):
        row.detail = f"{row.base[:7]} is no longer in the repository"
    else:  # A new test may well fail on old code.
        both.enter("base", under_yardstick_of(job, row.base, row.commit), must_pass=False)
        row.outcome, row.metric = both.decide()
    if row.metric and row.outcome != "same":
        gain = row.metric.gain if row.metric.gain is not None else 1.0 if row.outcome == "better" else -1.0
        is_lower = job.project.direction == "lower"
        row.loss = max((1 + row.loss) * (1 - gain) - 1 if is_lower else 1 - (1 - row.loss) * (1 + gain), 0.0)
