"""The defaults and rules of a project whose agent is `kind: sweep`."""

import re

from autoresearchd.config.kinds import ModeKind
from autoresearchd.config.problem import Problem
from autoresearchd.config.schema import Parameter, Project

WITHOUT_GAIN = 1000  # The default of `stop.without_gain`. A sweep ends by itself.

_SPECIAL_IN_PATTERNS = re.compile(r"[][*?\\]")


def resolve(project: Project, place: str, written: set[str]) -> None:
    parameters_place = "agent.parameters"
    if f"{place}.agent" in written:
        parameters_place = f"{place}.agent.parameters"
    if project.is_sweep:
        _check(project, place, parameters_place)
        _fill_in(project)
    elif project.agent.parameters:
        raise Problem(parameters_place, "are only for `kind: sweep`; set that, or remove them")


def _check(project: Project, place: str, parameters_place: str) -> None:
    if not project.agent.parameters:
        raise Problem(parameters_place, "is missing; `kind: sweep` needs a list of `file`, `pattern` and `values`")
    if project.mode != ModeKind.IMPROVE:
        raise Problem(f"{place}.mode", f"`{project.mode}` needs a model, and `kind: sweep` has none; add a `metric`")
    if project.critic:
        raise Problem(f"{place}.critic", "needs a model, and `kind: sweep` has none; remove it")
    if project.probe is True:
        raise Problem(f"{place}.probe", "needs a model, and `kind: sweep` has none; give a command, or remove it")
    for index, parameter in enumerate(project.agent.parameters):
        _check_values(parameter.values, f"{parameters_place}[{index}].values")


def _check_values(values: list[str], place: str) -> None:
    if not values or any("\n" in value for value in values):
        raise Problem(place, "expected a list of values on one line each, such as [1, 2, 4]")
    if len(values) == 1 and "," in values[0]:
        raise Problem(place, "is a single value; put brackets around a list: [1, 2, 4]")


def _fill_in(project: Project) -> None:
    """Let the sweep change the files that it tunes, and turn off what needs a model."""
    tuned = [_pattern_for_file(parameter) for parameter in project.agent.parameters]
    project.unfrozen = list(dict.fromkeys(project.unfrozen + tuned))
    project.critic = False
    project.rework = 0


def _pattern_for_file(parameter: Parameter) -> str:
    """The gitignore pattern that matches the parameter's file and nothing else."""
    return "/" + _SPECIAL_IN_PATTERNS.sub(r"\\\g<0>", parameter.file)
