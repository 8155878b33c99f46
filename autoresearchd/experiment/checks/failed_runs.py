"""The verdict when a run fails, in whichever check."""

from autoresearchd.config.schema import Project
from autoresearchd.experiment.bench import Bench
from autoresearchd.experiment.model import Errored, Lost
from autoresearchd.log.words import Reason, Side
from autoresearchd.measure.meters import table as meters
from autoresearchd.measure.runner import RunFailed
from autoresearchd.measure.scanner import MetricError
from autoresearchd.workspace.failure import CommandFailed


def blame(failure: RunFailed, bench: Bench) -> Lost | Errored:
    """Give the verdict on a run that has failed. The idea is blamed only if the base does better."""
    cause = failure.cause
    if failure.side == Side.BASE:
        return Errored(Reason.FLAKY, f"the base failed: {cause}")
    if isinstance(cause, MetricError):
        return Lost(Reason.METRIC_ERROR, str(cause))
    if cause.result.timed_out:
        return Lost(Reason.TIMEOUT, str(cause))
    if bench.flakiness.could_explain(cause.command):
        return Errored(Reason.FLAKY, f"the base fails at times too: {cause}")
    return Lost(_reason(bench.project, cause), str(cause), is_reworkable=True)


def setup_failed(failure: CommandFailed) -> Errored:
    return Errored(Reason.FLAKY, f"the set-up failed: {failure}")


def _reason(project: Project, failure: CommandFailed) -> Reason:
    if failure.command not in project.benchmarks + project.setup:
        return Reason.METRIC_ERROR
    if failure.command in project.measured and meters.has_reading(project, failure.result.output):
        return Reason.METRIC_ERROR
    return Reason.CHECKS_FAILED
