"""The effects of the rows about a project as a whole: its baseline, its blocks, its end and its audits."""

from autoresearchd.log import rows
from autoresearchd.log.fold.past import Past
from autoresearchd.log.fold.segment import Segment
from autoresearchd.log.words import Observed


def set_baseline(past: Past, row: rows.Baseline) -> None:
    old = past.segment.baseline
    if old is None or old.segment != row.segment:
        past.segment = Segment(first=row.value)
        if not past.watch.granted:  # A project stays done while `auto_advance` runs experiments on it.
            past.done = None
    past.path = row.path
    past.block = None
    past.segment.baseline = row
    past.segment.latest = row.value
    past.segment.note_proved(row.commit, row.value)


def add_readings(past: Past, row: rows.Readings) -> None:
    past.segment.learn(row)


def calibrate(past: Past, row: rows.Calibration) -> None:
    past.segment.calibration = row
    if past.recent:
        past.segment.calibrated_after = past.recent[-1].id


def block(past: Past, row: rows.Block) -> None:
    """Block the project, or lift the block if the row has no detail."""
    past.agent_errors = 0
    if row.detail:
        past.block = row
    else:
        past.block = None


def finish(past: Past, row: rows.Done) -> None:
    if not row.detail:
        past.reopen()
        return
    past.done = row
    if past.last_gain is None:
        past.last_gain = row.time
    past.watch.begin(row)
    past.findings.finish()


def observe(past: Past, row: rows.Observation) -> None:
    if row.outcome == Observed.BETTER:
        past.last_gain = row.time
    if row.metric:
        past.segment.latest = row.metric.after
    past.watch.observe(row)


def suggest(past: Past, row: rows.Suggestion) -> None:
    past.watch.suggest(row)


def begin_audit(past: Past, row: rows.Audit) -> None:
    past.findings.begin(row)


def update_finding(past: Past, row: rows.FindingUpdate) -> None:
    past.findings.update(row)


def tear(past: Past, row: rows.Tear) -> None:
    past.tear = row if row.detail else None


def charge(past: Past, row: rows.Charge) -> None:
    past.spent_usd += row.usd
