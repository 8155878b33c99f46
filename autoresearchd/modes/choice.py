"""Choosing the mode and the author of an experiment. `config/kinds.py` lists the modes that a user can name."""

import pkgutil
from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

from autoresearchd.base.errors import Blocked, UsageError
from autoresearchd.config.kinds import ModeKind
from autoresearchd.config.schema import Project
from autoresearchd.experiment.authors.agent_author import AgentAuthor
from autoresearchd.experiment.authors.author import Author
from autoresearchd.experiment.authors.draft import Draft
from autoresearchd.experiment.mode import NO_FLAGS, Mode, RunFlags
from autoresearchd.experiment.paid_agent import PaidAgent
from autoresearchd.log.progress import Progress
from autoresearchd.log.project_log import ProjectLog
from autoresearchd.modes.sweep.mode import Sweep, SweepAuthor
from autoresearchd.workspace.workspace import Workspace

if TYPE_CHECKING:
    from autoresearchd.modes.findings.repair import Repair

# Modes that are no word of the config. They are named and not imported, as they are large and few workers need them.
_IMPLIED = {
    "cases": "autoresearchd.modes.judge.cases:Cases",
    "friction": "autoresearchd.modes.friction.mode:Prevent",
    "repair": "autoresearchd.modes.findings.repair:Repair",
}


@dataclass(frozen=True)
class Modes:
    """Makes the modes in which one project's experiments run."""

    workspace: Workspace
    log: ProjectLog
    progress: Progress
    flags: RunFlags = NO_FLAGS

    def of_project(self) -> Mode:
        return self.named(self.workspace.project.mode_name)

    def named(self, name: str) -> Mode:
        """The mode that a row of the log names."""
        return _class_of(name, self.workspace.project)(self.workspace, self.log, self.progress, self.flags)

    def for_failing_checks(self) -> Mode:
        """The mode in which `auto_advance` takes up a project whose checks have begun to fail."""
        return self.named(ModeKind.FIX)

    def for_repairs(self) -> "Repair":
        return cast("Repair", self.named("repair"))


def author_of(mode: Mode, draft: Draft, agent: PaidAgent | None) -> Author:
    if isinstance(mode, Sweep):
        return SweepAuthor(mode, draft)
    assert agent
    return AgentAuthor(agent, draft, mode)


def require_flags_allowed(project: Project, flags: RunFlags) -> None:
    if not flags.are_among(_class_of(project.mode_name, project).allowed_flags):
        owners = "--fix is for `mode: debug` and `security`; --diff and --fail-on are for `security`"
        raise UsageError(f"{project.name} is in `mode: {project.mode}`. {owners}.")


def _class_of(name: str, project: Project) -> type[Mode]:
    if name in _IMPLIED:
        named: type[Mode] = pkgutil.resolve_name(_IMPLIED[name])
        return named
    if name == Sweep.name and project.is_sweep:
        return Sweep
    if name not in list(ModeKind):
        raise Blocked(f"The log has an experiment of `mode: {name}`, which this version lacks. Upgrade autoresearchd.")
    implementation: type[Mode] = ModeKind(name).implementation()
    return implementation
