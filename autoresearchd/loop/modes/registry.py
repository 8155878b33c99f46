"""The modes by name, and which of them an experiment is in."""

from autoresearchd.ledger import standing
from autoresearchd.loop.job import Job
from autoresearchd.loop.modes.cases import Cases
from autoresearchd.loop.modes.debug import Debug
from autoresearchd.loop.modes.fix import Fix
from autoresearchd.loop.modes.improve import Improve
from autoresearchd.loop.modes.judge import Judge
from autoresearchd.loop.modes.mode import Mode
from autoresearchd.loop.modes.repair import Repair
from autoresearchd.loop.modes.security import Security

_MODES: dict[str, Mode] = {
    mode.name: mode for mode in (Improve(), Judge(), Cases(), Fix(), Debug(), Security(), Repair())
}


def named(name: str) -> Mode:
    return _MODES[name]


def of_project(job: Job) -> Mode:
    return named("cases" if job.project.cases else job.project.mode or "")


def of_next(job: Job, repairs: int | None) -> Mode:
    if repairs:
        return named("repair")
    return (
        named("fix") if job.past.watch.is_failing and standing.is_advancing(job.project, job.past) else of_project(job)
    )
