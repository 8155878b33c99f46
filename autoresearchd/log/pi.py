"""Our rows in the dialect of pi-autoresearch, which hooks are written against and `export` writes."""

from autoresearchd.config.schema import Project
from autoresearchd.log import rows, summary
from autoresearchd.log.fold.history import Past


def config(name: str, metric: str, unit: str, direction: str) -> dict[str, object]:
    return {"type": "config", "name": name, "metricName": metric, "metricUnit": unit, "bestDirection": direction}


def baseline(row: rows.Baseline) -> dict[str, object]:
    """pi has no row for it: it takes a segment's first run."""
    first = rows.Experiment(project=row.project, time=row.time, id=0, status="keep", commit=row.commit)
    return run(first) | {"metric": row.value, "description": "baseline", "segment": row.segment}


def run(row: rows.Experiment, **more_notes: object) -> dict[str, object]:
    """A metric of 0 with `crash` or `checks_failed` is no measurement."""
    notes = {"hypothesis": row.hypothesis, "learned": row.learned, "next_action_hint": row.next}
    all_notes = {**notes, "reason": row.reason, "revisits_run": row.revisits, **more_notes}
    return {
        "run": row.id,
        "commit": (row.commit or "")[:7],
        "metric": row.metric.after if row.metric else 0,
        "metrics": {},
        "status": _status(row),
        "description": row.description,
        "timestamp": int(row.time.timestamp() * 1000),
        "segment": row.segment,
        "confidence": None,
        "asi": {name: text for name, text in all_notes.items() if text},
    }


def session(project: Project, past: Past) -> dict[str, object]:
    baseline, best = past.segment.baseline, summary.best(project, past)
    return {
        "metric_name": project.label,
        "metric_unit": baseline.unit if baseline else "",
        "direction": project.direction,
        "baseline_metric": past.segment.first,
        "best_metric": best.metric.after if best and best.metric else past.segment.first,
        "run_count": past.experiments,
        "goal": project.goal,
    }


def _status(row: rows.Experiment) -> str:
    """pi reads any status that it does not know as `keep`."""
    if row.status in rows.WON:
        return "keep"
    if row.reason == "checks_failed":
        return "checks_failed"
    return "discard" if row.metric and row.status != "error" else "crash"
