"""The defaults and rules that follow from a project's mode, from a sweep, and from `integrity`."""

import re
from pathlib import Path

from autoresearchd.config.choices import Merge
from autoresearchd.config.document import Problem
from autoresearchd.config.kinds import ModeKind
from autoresearchd.config.schema import Metric, Project, Stop

_GOALS = {
    "judge": "Make the text serve its readers better, without changing what it means.",
    "fix": "Make every command pass, by repairing the cause of each error.",
    "security": "Find the flaws in this code that an attacker could use.",
}
_CLAUDE_GOAL = (
    "Make these instructions, skills, agents and commands work better for Claude, keeping to their owner's intent."
)
_WITHOUT_GAIN = {"debug": 5, "security": 100, "sweep": 1000}  # The last two end by themselves.
_ONLY_FOR = {
    "guards": "improve",
    "holdout": "improve",
    "keep_simpler": "improve",
    "criteria": "judge",
    "cases": "judge",
}
_HOLD_OUT_ONE_IN = 3


def resolve(project: Project, key: str, written: set[str]) -> None:
    has_metric = f"{key}.metric" in written
    is_judged = bool(project.criteria or project.cases) or not (project.benchmarks or has_metric)
    project.mode = project.mode or (ModeKind.JUDGE if is_judged else ModeKind.IMPROVE)
    _require_what_the_mode_needs(project, key)
    _sweep(project, key, written)
    _cases(project, key)
    _integrity(project, key)
    project.merge = project.merge or (Merge.REVIEW if project.mode == "judge" else Merge.AUTO)
    project.goal = project.goal or _goal(project)
    if project.critic is None:
        project.critic = project.mode == "improve" and not has_metric
    if f"{key}.stop.without_gain" not in written:
        project.stop.without_gain = _WITHOUT_GAIN.get(
            "sweep" if project.is_sweep else project.mode, Stop().without_gain
        )
    if project.auto_advance and not project.watch:
        raise Problem(f"{key}.auto_advance", "acts on what watching finds; remove it, or `watch: false`")


def _require_what_the_mode_needs(project: Project, key: str) -> None:
    mode, metric = project.mode, project.metric
    for name, owner in _ONLY_FOR.items():
        if getattr(project, name) and mode != owner:
            raise Problem(f"{key}.{name}", f"is only for `mode: {owner}`, and this project's is `{mode}`; remove one")
    unset = Metric(direction=metric.direction, min_effect=metric.min_effect, max_runs=metric.max_runs)
    if mode != "improve" and metric != unset:
        raise Problem(f"{key}.metric", f"is only for `mode: improve`, and this project's is `{mode}`; remove one")
    if mode == "improve" and not project.measured:
        raise Problem(f"{key}.benchmarks", "there is nothing to measure; add `benchmarks` or `metric.command`")
    if mode == "fix" and not project.benchmarks:
        raise Problem(f"{key}.benchmarks", "is missing; `mode: fix` needs the commands that should pass")
    if mode == "debug" and not project.goal:
        raise Problem(f"{key}.goal", "is missing; in `mode: debug` it describes the symptom")


def _goal(project: Project) -> str:
    if project.mode == "improve":
        subject = "the wall time of the measured commands" if project.metric.is_wall_time else project.metric.label
        return f"Make {subject} {project.direction}, without changing what the code does for its users."
    return _CLAUDE_GOAL if project.edits_claude_config else _GOALS.get(project.mode or "", "")


def _cases(project: Project, key: str) -> None:
    cases = project.cases
    if not cases:
        return
    if project.agent.kind == "codex":
        raise Problem(f"{key}.cases", "run under Claude config, which Codex does not read; use `kind: claude`")
    if not any(case.holdout for case in cases):
        for case in cases[_HOLD_OUT_ONE_IN - 1 :: _HOLD_OUT_ONE_IN] or cases[-1:]:
            case.holdout = True
    if all(case.holdout for case in cases):
        raise Problem(f"{key}.cases", "needs at least two: one that the agent may see, and one that is held out")


def _integrity(project: Project, key: str) -> None:
    is_confirmatory = project.integrity == "confirmatory"
    for name, what in (("study_data", "the paths of the data"), ("analysis_plan", "the files that fix the analysis")):
        if is_confirmatory and not getattr(project, name):
            raise Problem(f"{key}.{name}", f"is missing; `integrity: confirmatory` needs {what}")
        if getattr(project, name) and not is_confirmatory:
            raise Problem(f"{key}.{name}", "is protected only under `integrity: confirmatory`; set that, or remove it")
    if not is_confirmatory:
        return
    if project.is_sweep:
        raise Problem(f"{key}.integrity", "rules out a sweep, which would try many analyses; use another agent")
    if project.hooks.before or project.hooks.after:
        raise Problem(f"{key}.hooks", "run outside the sandbox, and could pass the study data on; remove them")
    for name in ("copy", "link"):
        for brought in (Path(project.path, path).resolve() for path in getattr(project, name)):
            for data in (Path(path).resolve() for path in project.study_data):
                if brought.is_relative_to(data) or data.is_relative_to(brought):
                    raise Problem(f"{key}.{name}", "would bring the study data into the worktree; use made-up data")


def _sweep(project: Project, key: str, written: set[str]) -> None:
    parameters = project.agent.parameters
    place = f"{key}.agent.parameters" if f"{key}.agent" in written else "agent.parameters"
    if not project.is_sweep:
        if parameters:
            raise Problem(place, "are only for `kind: sweep`; set that, or remove them")
        return
    if not parameters:
        raise Problem(place, "is missing; `kind: sweep` needs a list of `file`, `pattern` and `values`")
    if project.mode != "improve":
        raise Problem(f"{key}.mode", f"`{project.mode}` needs a model, and `kind: sweep` has none; add a `metric`")
    if project.critic:
        raise Problem(f"{key}.critic", "needs a model, and `kind: sweep` has none; remove it")
    for index, parameter in enumerate(parameters):
        if not parameter.values or any("\n" in value for value in parameter.values):
            raise Problem(f"{place}[{index}].values", "expected a list of values on one line each, such as [1, 2, 4]")
        if len(parameter.values) == 1 and "," in parameter.values[0]:
            raise Problem(f"{place}[{index}].values", "is a single value; put brackets around a list: [1, 2, 4]")
    named = ["/" + re.sub(r"[][*?\\]", r"\\\g<0>", parameter.file) for parameter in parameters]
    project.unfrozen = list(dict.fromkeys(project.unfrozen + named))
    project.critic, project.rework = False, 0
