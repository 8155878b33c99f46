"""A project's experiments, grouped under the baseline that each was measured against."""

from dataclasses import dataclass, field

from autoresearchd.config.schema import Project
from autoresearchd.log import reader, rows
from autoresearchd.stats.comparison import Direction


@dataclass
class Segment:
    baseline: rows.Baseline
    metric_name: str = "metric"
    direction: str = Direction.LOWER
    experiments: list[rows.Experiment] = field(default_factory=list)

    def add(self, row: rows.Experiment) -> None:
        self.experiments.append(row)
        # The log does not hold the config of the time, but a measurement shows what it was.
        if metric := self.measurement(row):
            self.metric_name = metric.name
            self.direction = metric.direction or self.direction

    def measurement(self, row: rows.Experiment) -> rows.Measurement | None:
        """Return the row's measurement, unless it is from another mode and cannot be compared with this baseline."""
        if row.segment != self.baseline.segment:
            return None
        return row.metric


def split_into_segments(logged: list[rows.Known], project: Project | None) -> list[Segment]:
    """Group one project's experiments, each with the outcome that it has now."""
    unplaced = {row.id: row for row in reader.fold_experiments(logged)}
    segments: dict[int, Segment] = {}
    for row in logged:
        if isinstance(row, rows.Baseline):
            segments.setdefault(row.segment, _new_segment(row, project))
        elif isinstance(row, rows.Experiment) and row.id in unplaced:
            if not segments:
                baseline = _implied_baseline(list(unplaced.values()))
                segments[baseline.segment] = _new_segment(baseline, project)
            experiment = unplaced.pop(row.id)
            latest = segments[max(segments)]
            segments.get(experiment.segment, latest).add(experiment)
    return list(segments.values())


def _new_segment(baseline: rows.Baseline, project: Project | None) -> Segment:
    if project is None:
        return Segment(baseline)
    return Segment(baseline, project.with_suite(baseline.suite).label, project.direction)


def _implied_baseline(experiments: list[rows.Experiment]) -> rows.Baseline:
    """Make up the baseline of a log that has no row for it."""
    first = experiments[0]
    return rows.Baseline(
        time=first.time,
        project=first.project,
        path="",
        commit=first.base,
        roots=[],
        segment=0,
        commands="",
        frozen="",
        value=_first_reading(experiments),
    )


def _first_reading(experiments: list[rows.Experiment]) -> float | None:
    for row in experiments:
        if row.metric:
            return row.metric.before
    return None
