"""Writing the log of pi-autoresearch."""

import json
from collections.abc import Iterator
from itertools import count

from autoresearchd.exchange.other_tools.runs import RunStatus
from autoresearchd.exchange.writers import labels
from autoresearchd.exchange.writers.segments import Segment
from autoresearchd.log import pi, rows
from autoresearchd.log.words import Status


def lines(project: str, segments: list[Segment]) -> list[str]:
    return [json.dumps(row) for row in _rows(project, segments)]


def left_out(segments: list[Segment]) -> list[rows.Experiment]:
    """List the experiments that this format has no place for."""
    found = []
    for segment in segments:
        found += [row for row in segment.experiments if not _fits(segment, row)]
    return found


def _rows(project: str, segments: list[Segment]) -> Iterator[dict[str, object]]:
    """Yield the config, the baseline and the runs of each segment. Runs are numbered through the whole file."""
    numbers = count(1)
    run_of_experiment: dict[int | None, int] = {}
    measured = [segment for segment in segments if segment.baseline.value is not None]
    for index, segment in enumerate(measured):
        yield pi.config(project, segment.metric_name, segment.baseline.unit, segment.direction)
        yield pi.baseline(segment.baseline) | {"run": next(numbers), "segment": index}
        for row in segment.experiments:
            if _fits(segment, row):
                run_of_experiment[row.id] = next(numbers)
                run = _run(row, revisits_run=run_of_experiment.get(row.revisits))
                yield run | {"run": run_of_experiment[row.id], "segment": index}


def _run(row: rows.Experiment, revisits_run: int | None) -> dict[str, object]:
    run = pi.run(row, experiment=row.id, status=row.status, revisits_run=revisits_run)
    run["description"] = labels.description(row)
    if row.status == Status.HELD:
        run["status"] = RunStatus.DISCARD
    return run


def _fits(segment: Segment, row: rows.Experiment) -> bool:
    if segment.baseline.value is None:
        return False
    if row.metric:
        return segment.measurement(row) is not None
    # pi reads a run with no number as a crash, or as a reading of 0. That is fair only to one that came to no verdict.
    return row.status in (Status.DISCARD, Status.ERROR) and not row.judgement
