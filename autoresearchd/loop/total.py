"""The gain of several merges together. Adding up their readings would add up their luck too."""

from autoresearchd.ledger import rows
from autoresearchd.loop import baseline, recovery
from autoresearchd.loop.attempt import Attempt, Dropped
from autoresearchd.loop.compare import compare, measurement
from autoresearchd.loop.job import Job
from autoresearchd.loop.modes import registry
from autoresearchd.loop.trial import trial_of
from autoresearchd.state.errors import Failure
from autoresearchd.workspace import candidate


def measure(job: Job, first: str, last: str) -> rows.Measurement:
    with recovery.claim(job.name, job.project, job.ledger):
        attempt = Attempt(job, registry.of_project(job), 0, first, baseline.ensure(job, last), None)
        attempt.candidate = candidate.make(job.repository, first, job.repository.tree(last))
        try:
            with trial_of(attempt) as trial:
                return measurement(job.project, compare(trial, "metric", or_equal=False), attempt.baseline.unit)
        except Dropped as dropped:
            raise Failure(f"The total gain could not be measured: {dropped.detail}") from None
