"""How each type of row changes a project's `Past`."""

from collections.abc import Callable
from typing import Any

from autoresearchd.log import rows
from autoresearchd.log.fold.effects import experiments, project, steering, winners
from autoresearchd.log.fold.past import Past

_EFFECTS: dict[type[rows.Known], Callable[[Past, Any], None]] = {
    rows.Start: experiments.start,
    rows.Experiment: experiments.close,
    rows.Imported: experiments.add_imported,
    rows.Landing: winners.land,
    rows.Request: winners.request,
    rows.Resolution: winners.resolve,
    rows.Rebase: winners.rebase,
    rows.Baseline: project.set_baseline,
    rows.Readings: project.add_readings,
    rows.Calibration: project.calibrate,
    rows.Block: project.block,
    rows.Tear: project.tear,
    rows.Charge: project.charge,
    rows.Done: project.finish,
    rows.Observation: project.observe,
    rows.Suggestion: project.suggest,
    rows.Audit: project.begin_audit,
    rows.FindingUpdate: project.update_finding,
    rows.Answer: steering.answer,
    rows.Pause: steering.pause,
    rows.Resume: steering.resume,
    rows.Clear: steering.clear,
    rows.Steer: steering.steer,
    rows.Reply: steering.reply,
    rows.Advice: steering.advise,
    rows.Idea: steering.put_idea,
}


def apply(past: Past, row: rows.Known) -> None:
    past.logged += 1
    effect = _EFFECTS[type(row)]
    effect(past, row)
