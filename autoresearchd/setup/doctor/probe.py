"""`doctor`'s word on whether a winner's behaviour is compared with the old code's."""

from autoresearchd.config import scrutiny
from autoresearchd.config.kinds import AgentKind
from autoresearchd.config.schema import Project
from autoresearchd.config.scrutiny import Quantity, Scrutiny
from autoresearchd.setup.doctor.diagnosis import Diagnosis, Level


def check_probe(project: Project, unit: str) -> Diagnosis:
    settled = scrutiny.of(project, unit)
    return Diagnosis("probe", Level.OK, _describe(project, settled), {"on": settled.has_probe})


def _describe(project: Project, settled: Scrutiny) -> str:
    if settled.command:
        return f"the output of `{settled.command}` must stay the same"
    if settled.has_writer and settled.holds_unprobed:
        return "on: a fresh agent looks for changed behaviour in each winner, which is held if that fails"
    if settled.has_writer:
        return "on: a fresh agent looks for changed behaviour in each winner"
    return f"off, {_why_off(project, settled)}"


def _why_off(project: Project, settled: Scrutiny) -> str:
    if project.probe is False:
        return "so only the checks guard behaviour"
    if project.is_sweep:
        return "as a sweep has no model to write one. Set `probe` to a command whose output must stay the same"
    if project.agent.kind == AgentKind.COMMAND:
        return "as your agent may not know the role `probe`. If it does, set `probe: true`"
    if settled.quantity == Quantity.QUALITY:
        return "as behaviour is meant to change for this metric"
    return "as the metric is not known to be time, memory or size. If behaviour must not change, set `probe: true`"
