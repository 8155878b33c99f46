"""The defaults and rules that follow from a project's mode. A mode that is not named here gets `_Defaults()`."""

from msgspec import Struct

from autoresearchd.config.choices import Merge
from autoresearchd.config.kinds import AgentKind, ModeKind
from autoresearchd.config.problem import Problem
from autoresearchd.config.resolving import integrity, sweep
from autoresearchd.config.schema import Metric, Project, Stop


class _Defaults(Struct, frozen=True):
    goal: str = "Make this project better, without changing what it does for its users."
    merge: Merge = Merge.AUTO
    without_gain: int = Stop().without_gain


# Digests hold these values, so a new wording of a goal would end the segments of the projects that have it.
_DEFAULTS = {
    ModeKind.JUDGE: _Defaults(
        goal="Make the text serve its readers better, without changing what it means.",
        merge=Merge.REVIEW,
    ),
    ModeKind.FIX: _Defaults(goal="Make every command pass, by repairing the cause of each error."),
    ModeKind.DEBUG: _Defaults(without_gain=5),
    ModeKind.SECURITY: _Defaults(
        goal="Find the flaws in this code that an attacker could use.",
        without_gain=100,  # An audit ends by itself.
    ),
}
_CLAUDE_CONFIG_GOAL = (
    "Make these instructions, skills, agents and commands work better for Claude, keeping to their owner's intent."
)
_HOLD_OUT_ONE_IN = 3


def resolve(project: Project, place: str, written: set[str]) -> None:
    """Choose the project's mode, check that its keys suit that mode, and fill in the mode's defaults."""
    wrote_metric = f"{place}.metric" in written
    project.mode = project.mode or _default_mode(project, wrote_metric)
    _refuse_keys_of_other_modes(project, place)
    _require_keys_of_the_mode(project, place)
    sweep.resolve(project, place, written)
    _resolve_cases(project, place)
    integrity.check(project, place)

    defaults = _DEFAULTS.get(project.mode, _Defaults())
    project.merge = project.merge or defaults.merge
    project.goal = project.goal or _default_goal(project, defaults)
    if project.critic is None and project.has_metric and not wrote_metric:  # `scrutiny.py` settles the other cases.
        project.critic = True
    if f"{place}.stop.without_gain" not in written:
        project.stop.without_gain = sweep.WITHOUT_GAIN if project.is_sweep else defaults.without_gain


def _default_mode(project: Project, wrote_metric: bool) -> ModeKind:
    if project.criteria or project.cases:
        return ModeKind.JUDGE
    if project.benchmarks or wrote_metric:
        return ModeKind.IMPROVE
    return ModeKind.JUDGE


def _refuse_keys_of_other_modes(project: Project, place: str) -> None:
    def only_for(mode: ModeKind, name: str, value: object) -> None:
        is_measured_alike = mode == ModeKind.IMPROVE and project.has_metric
        if value and project.mode != mode and not is_measured_alike:
            message = f"is only for `mode: {mode}`, and this project's is `{project.mode}`; remove one"
            raise Problem(f"{place}.{name}", message)

    only_for(ModeKind.IMPROVE, "guards", project.guards)
    only_for(ModeKind.IMPROVE, "holdout", project.holdout)
    only_for(ModeKind.IMPROVE, "probe", project.probe is True or project.probe_command)
    only_for(ModeKind.IMPROVE, "rounds", (project.rounds or 1) > 1)
    only_for(ModeKind.IMPROVE, "keep_simpler", project.keep_simpler)
    only_for(ModeKind.JUDGE, "criteria", project.criteria)
    only_for(ModeKind.JUDGE, "cases", project.cases)
    only_for(ModeKind.IMPROVE, "metric", _says_what_to_measure(project.metric))


def _says_what_to_measure(metric: Metric) -> bool:
    """Whether any key is set besides those that only say how to compare, which cases use too."""
    how_to_compare = Metric(
        direction=metric.direction,
        min_effect=metric.min_effect,
        max_minutes=metric.max_minutes,
        max_runs=metric.max_runs,
        blind_above=metric.blind_above,
    )
    return metric != how_to_compare


def _require_keys_of_the_mode(project: Project, place: str) -> None:
    if project.has_metric and not project.measured:
        raise Problem(f"{place}.benchmarks", "there is nothing to measure; add `benchmarks` or `metric.command`")
    if project.mode == ModeKind.FIX and not project.benchmarks:
        raise Problem(f"{place}.benchmarks", "is missing; `mode: fix` needs the commands that should pass")
    if project.mode == ModeKind.DEBUG and not project.goal:
        raise Problem(f"{place}.goal", "is missing; in `mode: debug` it describes the symptom")


def _resolve_cases(project: Project, place: str) -> None:
    cases = project.cases
    if not cases:
        return
    if project.agent.kind == AgentKind.CODEX:
        raise Problem(f"{place}.cases", "run under Claude config, which Codex does not read; use `kind: claude`")
    if project.agent.kind == AgentKind.ACP:
        raise Problem(f"{place}.cases", "run under Claude config, which no ACP agent is given; use `kind: claude`")
    if not any(case.holdout for case in cases):
        every_third = cases[_HOLD_OUT_ONE_IN - 1 :: _HOLD_OUT_ONE_IN]
        held_out = every_third or [cases[-1]]
        for case in held_out:
            case.holdout = True
    if all(case.holdout for case in cases):
        raise Problem(f"{place}.cases", "needs at least two: one that the agent may see, and one that is held out")


def _default_goal(project: Project, defaults: _Defaults) -> str:
    if project.has_metric:
        return _goal_from_metric(project)
    if project.edits_claude_config:
        return _CLAUDE_CONFIG_GOAL
    return defaults.goal


def _goal_from_metric(project: Project) -> str:
    subject = project.metric.label
    if project.metric.is_time:
        subject = "the time that is measured"
    elif project.metric.is_suite:
        subject = "the benchmarks' readings"
    elif project.metric.name is None:
        subject = f"the number that the measured commands print where `{project.metric.pattern}` matches"
    return f"Make {subject} {project.direction}, without changing what the code does for its users."
