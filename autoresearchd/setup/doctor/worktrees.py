"""`doctor`'s checks of a project's worktrees: what they need from above, and what could not be removed."""

import json
from collections.abc import Iterator

from msgspec import structs

from autoresearchd.base.errors import Blocked
from autoresearchd.base.text import printable
from autoresearchd.config.schema import Project
from autoresearchd.setup.doctor.diagnosis import Diagnosis, Level
from autoresearchd.worker.rehearsal import Rehearsal
from autoresearchd.workspace import places, remains
from autoresearchd.workspace.workspace import Workspace

_MOST_TRIED_ALONE = 8
_LOOKS_UPWARD = (
    "The commands need something that is not in a fresh worktree, and find it by looking upward, through links to your "
    "checkout. That works, but your other files show there too."
)


def check_remains(project: Project, rehearsal: Rehearsal) -> Iterator[Diagnosis]:
    folders = remains.of(project.name) + remains.of(rehearsal.workspace.project.name)
    if folders:
        values = {"folders": [printable(str(folder)) for folder in folders]}
        yield Diagnosis("remains", Level.WARNING, remains.describe(folders), values)


def check_surroundings(workspace: Workspace, rehearsal: Rehearsal, commit: str) -> Iterator[Diagnosis]:
    """If the commands look upward, find the `link` with which they need not."""
    with_links = rehearsal.log.past.segment.baseline
    tried = rehearsal.workspace if with_links else workspace  # A running worker's proof is not repeated.
    if not tried.surroundings.are_needed:
        return
    errors_digest = with_links.errors_digest if with_links else ""
    project = workspace.project
    for added in _choices(workspace):
        link = project.link + added
        if _is_enough(structs.replace(project, link=link), rehearsal, commit, errors_digest):
            advice = f"Write `link: {json.dumps(link, ensure_ascii=False)}`, which was tried and is enough."
            yield Diagnosis(
                "worktrees", Level.WARNING, f"{_LOOKS_UPWARD} {advice}", {"link": list(map(printable, link))}
            )
            return
    advice = (
        "Bring it in with `setup`, `copy` or `link`, or name it by its full path. "
        f"Or write `worktree_dir: {places.INSIDE}`, which puts the worktrees into your checkout."
    )
    yield Diagnosis("worktrees", Level.WARNING, f"{_LOOKS_UPWARD} {advice}")


def _choices(workspace: Workspace) -> list[list[str]]:
    """What is untracked at the top of the project's folder: one at a time with folders first, and then all."""
    folder = workspace.repository.folder
    names = [path for path in workspace.surroundings.untracked() if "/" not in path]
    names.sort(key=lambda name: (not (folder / name).is_dir(), name.startswith((".", "_"))))
    choices = [[name] for name in names[:_MOST_TRIED_ALONE]]
    if len(names) > 1:
        choices.append(names)
    return choices


def _is_enough(project: Project, rehearsal: Rehearsal, commit: str, errors_digest: str) -> bool:
    other = rehearsal.with_project(project)
    other.workspace.surroundings.are_linked = False
    try:
        baseline = other.prove_baseline(commit)
    except Blocked:
        return False
    return baseline.errors_digest == errors_digest
