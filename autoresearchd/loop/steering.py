"""What the user tells a loop. Each is a row in the log, so it reaches a worker now or after any restart."""

import os
from pathlib import Path

from autoresearchd.config.schema import Project
from autoresearchd.ledger import rows, standing
from autoresearchd.ledger.log import Ledger
from autoresearchd.loop import survey
from autoresearchd.state.errors import Failure, UsageError
from autoresearchd.state.text import one_line


def answer(ledger: Ledger, project: Project, choice: str, folder: str | None = None) -> str:
    """Reply to a stuck project. Returns what happens now."""
    if (choice == "narrow") != bool(folder):
        raise UsageError(
            f"Only `narrow` takes a folder, and it needs one: {standing.command('answer', project, 'narrow src')}"
        )
    narrowed = _narrowed(project, folder) if folder else None
    with ledger.exclusive() as history:
        if not standing.is_stuck(project, history.of(project.name)):
            raise Failure(f"{project.name} is not stuck, so there is nothing to answer. See `autoresearchd status`.")
        ledger.append(rows.Answer(project=project.name, choice=choice, folder=narrowed))
    minutes = project.time_limit_minutes * ledger.past(project.name).time_factor
    return {
        "more-time": f"{project.name} goes on, with {minutes:g} minutes for each experiment.",
        "narrow": f"{project.name} goes on, " + (f"only inside {narrowed}/." if narrowed else "in its whole scope."),
        "skip": f"{project.name} is skipped until `{standing.command('resume', project)}`.",
        "continue": f"{project.name} goes on.",
    }[choice]


def pause(ledger: Ledger, project: Project) -> str:
    ledger.append(rows.Pause(project=project.name))
    when = "after the running experiment" if ledger.past(project.name).open else "now"
    return f"{project.name} is paused {when}, until `{standing.command('resume', project)}`."


def resume(ledger: Ledger, project: Project, *, reset: bool = False) -> str:
    with ledger.exclusive() as history:
        renew = standing.stop_reason(project, history.of(project.name)) is not None
        ledger.append(rows.Resume(project=project.name, renew=renew, reset=reset))
    if halted := standing.halt(project, ledger.past(project.name)):
        return f"{project.name} is still {halted.state}: {halted.detail}. Run: {halted.command}"
    return f"{project.name} may go on."


def _narrowed(project: Project, folder: str) -> str | None:
    root = Path(project.path).resolve()
    target = (root / os.path.expanduser(folder)).resolve()
    if not target.is_dir() or not target.is_relative_to(root):
        raise UsageError(f"{one_line(folder)} is not a folder inside {project.path}. Give its path from there.")
    if target == root:
        return None
    relative = target.relative_to(root).as_posix()
    if not any(path.startswith(relative + "/") for path in survey.of_tip(project).editable):
        raise UsageError(f"The agent may change no file in {one_line(relative)}. Choose another folder.")
    return relative
