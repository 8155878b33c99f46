"""How anyone can repeat a branch's measurement, with git and the project's own commands."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from autoresearchd.base import paths
from autoresearchd.base.text import listing
from autoresearchd.measure.runner import SEED_VARIABLE
from autoresearchd.review.pull_requests.branch import Branch
from autoresearchd.workspace.workspace import Workspace


def instructions(workspace: Workspace, branch: Branch) -> Iterator[str]:
    project = workspace.project
    if not project.measured:
        return
    folder = workspace.repository.prefix
    where = "the top folder" if folder == "." else f"`{folder}`"
    yield f"In {where} of a clean checkout, several times over, as one pair of runs is noisy:"
    yield from ["", "```sh", *map(without_home, _script(workspace, branch)), "```"]
    if untracked := [*project.copy, *project.link]:
        yield from ["", f"This also needs what git does not track: {listing([f'`{path}`' for path in untracked])}."]
    if _is_written_workload(workspace):
        yield from ["", "The benchmark is not in the repository. Ask for it, if it is not attached."]


def without_home(text: str) -> str:
    """Write `$HOME` for the home folder. The name of the user's home folder is nobody's business."""
    return text.replace(f"{Path.home()}/", "$HOME/")


def _script(workspace: Workspace, branch: Branch) -> Iterator[str]:
    """The checks run too, since they may be what builds the code."""
    project = workspace.project
    if _uses_seed(workspace, branch):
        yield f"export {SEED_VARIABLE}=1  # Picks the inputs. Any number will do."
    yield f"for commit in {branch.base[:12]} {branch.commit[:12]}; do"
    yield '  git checkout --quiet --detach "$commit"'
    for command in [*project.setup, *project.unmeasured]:
        yield f"  ({command.strip()}) >/dev/null"
    for command in project.measured:
        if project.metric.is_wall_time and not (branch.metric and branch.metric.benchmarks):
            yield f"  time sh -c {shlex.quote(command.strip())}"
        else:
            yield f"  ({command.strip()})"
    yield "done"


def _uses_seed(workspace: Workspace, branch: Branch) -> bool:
    if _is_written_workload(workspace) or any(SEED_VARIABLE in command for command in workspace.project.commands):
        return True
    return workspace.repository.git.succeeds("grep", "--quiet", "--fixed-strings", SEED_VARIABLE, branch.commit)


def _is_written_workload(workspace: Workspace) -> bool:
    folder = paths.workloads_dir(workspace.project.name).name
    return any(folder in command for command in workspace.project.measured)
