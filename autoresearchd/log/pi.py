"""Our rows in the dialect of pi-autoresearch, which hooks are written against and `export` writes."""

from autoresearchd.config.schema import Project
from autoresearchd.log import rows, summary
from autoresearchd.log.fold.past import Past
from autoresearchd.log.words import Reason, Status


def config(name: str, metric: str, unit: str, direction: str) -> dict[str, object]:
    """Give the row that begins a segment."""
    return {"type": "config", "name": name, "metricName": metric, "metricUnit": unit, "bestDirection": direction}


def baseline(row: rows.Baseline) -> dict[str, object]:
    """Give a baseline as a run. pi has no row for it, and takes a segment's first run instead."""
    first = rows.Experiment(
        project=row.project,
        time=row.time,
        id=0,
        status=Status.KEEP,
        description="baseline",
        commit=row.commit,
        segment=row.segment,
    )
    return run(first) | {"metric": row.value}


def run(row: rows.Experiment, **more_notes: object) -> dict[str, object]:
    """Give an experiment as a run."""
    commit = row.commit or ""
    metric = row.metric.after if row.metric else 0  # With `crash` or `checks_failed`, pi takes 0 for no measurement.
    notes = {
        "hypothesis": row.hypothesis,
        "learned": row.learned,
        "next_action_hint": row.next,
        "reason": row.reason,
        "revisits_run": row.revisits,
        **more_notes,
    }
    return {
        "run": row.id,
        "commit": commit[:7],
        "metric": metric,
        "metrics": {},
        "status": _status(row),
        "description": row.description,
        "timestamp": int(row.time.timestamp() * 1000),
        "segment": row.segment,
        "confidence": None,
        "asi": {name: text for name, text in notes.items() if text},
    }


def session(project: Project, past: Past) -> dict[str, object]:
    """Give the state of a project, as a hook is told it."""
    segment = past.segment
    return {
        "metric_name": project.with_suite(segment.suite).label,
        "metric_unit": segment.baseline.unit if segment.baseline else "",
        "direction": project.direction,
        "baseline_metric": segment.first,
        "best_metric": _best_reading(project, past),
        "run_count": past.experiments,
        "goal": project.goal,
    }


def _best_reading(project: Project, past: Past) -> float | None:
    best = summary.best(project, past)
    if best and best.metric:
        return best.metric.after
    if past.segment.outdated:
        return past.segment.latest
    return past.segment.first


def _status(row: rows.Experiment) -> str:
    """Choose the nearest of pi's four statuses. It would read any other as `keep`."""
    if row.status.is_win:
        return "keep"
    if row.reason == Reason.CHECKS_FAILED:
        return "checks_failed"
    if row.metric and row.status != Status.ERROR:
        return "discard"
    return "crash"
