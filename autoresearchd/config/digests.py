"""Digests of the config, by which the log notices that it has changed.

Released logs hold these digests. If one came out differently after an upgrade, a segment would end, or a done project
start again, with nothing changed. So each names its values, in a fixed order, and a new key may take part only when it
is not at its default.
"""

import hashlib

import msgspec

from autoresearchd.config.choices import Suite
from autoresearchd.config.kinds import ModeKind
from autoresearchd.config.schema import Project
from autoresearchd.stats.comparison import COUNTED_RUNS, MAX_REGRESSION


def digest(*values: object) -> str:
    return hashlib.sha256(msgspec.json.encode(values)).hexdigest()[:16]


def evaluation(project: Project) -> str:
    """Changes with every key that changes what is measured, or what a baseline proves."""
    metric = project.metric
    guard_names = [guard.name for guard in project.guards]
    values: list[object] = [
        (project.benchmarks, project.holdout, project.setup, project.copy, project.link, project.verify_isolation),
        (metric.name, metric.command, metric.pattern, metric.direction, metric.bounds, metric.slow),
        (project.scope, project.frozen, project.unfrozen, guard_names),
    ]
    if metric.suite != Suite.AUTO:
        values.append(metric.suite)
    if project.probe_command:
        values.append(project.probe_command)
    if project.mode != ModeKind.IMPROVE:
        goal = "" if project.mode == ModeKind.FIX else project.goal
        cases = [_pick(case, "prompt", "folder", "check", "holdout") for case in project.cases]
        values += [project.mode, goal, project.criteria, cases]
    return digest(*values)


def stop_conditions(project: Project) -> str:
    """Changes with every key by which a user would let a done project go on."""
    stop = _pick(project.stop, "experiments", "hours", "without_gain")
    parameters = [_pick(parameter, "file", "pattern", "values") for parameter in project.agent.parameters]
    return digest(stop, project.metric.target, project.agent.kind, parameters, evaluation(project))


def comparison(project: Project, base_tree: str, candidate_tree: str) -> str:
    """Identifies a comparison of two trees. Under other thresholds, the same two deserve another."""
    guards = [_pick(guard, "name", "direction", "max_regression") for guard in project.guards]
    thresholds = (project.metric.min_effect, project.metric.max_runs or COUNTED_RUNS, project.keep_simpler, guards)
    values: list[object] = [base_tree, candidate_tree, thresholds]
    if project.metric.max_regression != MAX_REGRESSION:
        values.append(project.metric.max_regression)
    return digest(*values)


def _pick(section: msgspec.Struct, *keys: str) -> dict[str, object]:
    values = msgspec.structs.asdict(section)
    return {key: values[key] for key in keys}
