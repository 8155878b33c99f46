"""Which mode an experiment is in. `fix` is the class `Fix` in `fix.py`, and the schema lists those a user may name."""

from functools import cache
from importlib import import_module

from autoresearchd.loop.job import Job
from autoresearchd.loop.modes.mode import Mode
from autoresearchd.worker import halts


@cache
def named(name: str) -> Mode:
    mode: Mode = getattr(import_module(f"{__package__}.{name}"), name.capitalize())()
    return mode


def of_project(job: Job) -> Mode:
    return named("cases" if job.project.cases else str(job.project.mode or ""))  # `cache` tells an enum from its text.


def of_next(job: Job, repairs: int | None) -> Mode:
    if repairs:
        return named("repair")
    return named("fix") if job.past.watch.is_failing and halts.is_advancing(job.project, job.past) else of_project(job)
