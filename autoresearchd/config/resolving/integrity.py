"""The rules of `integrity: confirmatory`, which keeps study data away from experiments."""

from pathlib import Path

from autoresearchd.config.choices import Integrity
from autoresearchd.config.problem import Problem
from autoresearchd.config.schema import Project


def check(project: Project, place: str) -> None:
    if project.integrity == Integrity.CONFIRMATORY:
        _check_confirmatory(project, place)
        return
    unprotected = "is protected only under `integrity: confirmatory`; set that, or remove it"
    if project.study_data:
        raise Problem(f"{place}.study_data", unprotected)
    if project.analysis_plan:
        raise Problem(f"{place}.analysis_plan", unprotected)


def _check_confirmatory(project: Project, place: str) -> None:
    missing = "is missing; `integrity: confirmatory` needs"
    if not project.study_data:
        raise Problem(f"{place}.study_data", f"{missing} the paths of the data")
    if not project.analysis_plan:
        raise Problem(f"{place}.analysis_plan", f"{missing} the files that fix the analysis")
    if project.is_sweep:
        raise Problem(f"{place}.integrity", "rules out a sweep, which would try many analyses; use another agent")
    if project.hooks.before or project.hooks.after:
        raise Problem(f"{place}.hooks", "run outside the sandbox, and could pass the study data on; remove them")
    _refuse_study_data(project, project.copy, f"{place}.copy")
    _refuse_study_data(project, project.link, f"{place}.link")


def _refuse_study_data(project: Project, brought_in: list[str], place: str) -> None:
    for path in brought_in:
        if any(_overlap(Path(project.path, path), Path(data)) for data in project.study_data):
            raise Problem(place, "would bring the study data into the worktree; use made-up data")


def _overlap(first: Path, second: Path) -> bool:
    """Whether either path lies inside the other, once links are followed."""
    first = first.resolve()
    second = second.resolve()
    return first.is_relative_to(second) or second.is_relative_to(first)
