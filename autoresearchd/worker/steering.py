"""What the user tells a loop. Each is a row in the log, so it reaches a worker now or after any restart."""

import os
from pathlib import Path

from autoresearchd.base.errors import Failure, UsageError
from autoresearchd.base.text import listing, one_line, printable
from autoresearchd.config.schema import Project
from autoresearchd.log import rows, wording
from autoresearchd.log.log import Log
from autoresearchd.worker import halts
from autoresearchd.workspace import survey

_MOST_STEERING_BYTES = 2000
_MOST_REPLY_BYTES = 1000


def answer(log: Log, project: Project, choice: str, folder: str | None = None) -> str:
    """Reply to a stuck project. Returns what happens now."""
    if (choice == "narrow") != bool(folder):
        raise UsageError(
            f"Only `narrow` takes a folder, and it needs one: {wording.command('answer', project, 'narrow src')}"
        )
    narrowed = _narrowed(project, folder) if folder else None
    with log.exclusive() as history:
        if not halts.is_stuck(project, history.of(project.name)):
            raise Failure(f"{project.name} is not stuck, so there is nothing to answer. See `autoresearchd status`.")
        log.append(rows.Answer(project=project.name, choice=choice, folder=narrowed))
    minutes = project.time_limit_minutes * log.past(project.name).time_factor
    return {
        "more-time": f"{project.name} goes on, with {minutes:g} minutes for each experiment.",
        "narrow": f"{project.name} goes on, " + (f"only inside {narrowed}/." if narrowed else "in its whole scope."),
        "skip": f"{project.name} is skipped until `{wording.command('resume', project)}`.",
        "continue": f"{project.name} goes on.",
    }[choice]


def reply(log: Log, project: Project, number: int, text: str) -> str:
    """Answer an agent's question."""
    with log.exclusive() as history:
        dialogue = history.of(project.name).dialogue
        if dialogue.question(number) is None:
            known = listing([str(each.id) for each in dialogue.questions], 10)
            raise Failure(
                f"{project.name} has no question {number}. Open ones: {known or 'none'}. See `autoresearchd status`."
            )
        log.append(rows.Reply(project=project.name, id=number, text=checked(text, "An answer", _MOST_REPLY_BYTES)))
    return f"The next prompts of {project.name} have your answer.{rest_note(log, project)}"


def steer(log: Log, project: Project, text: str | None, *, clear: bool) -> list[str]:
    """Add to the steering, or clear it, or both. Returns what is now in force."""
    with log.exclusive() as history:
        new = [rows.Steer(project=project.name, text="")] * clear
        kept = [] if clear else history.of(project.name).dialogue.steering
        if text is not None and (text := checked(text, "Steering", _MOST_STEERING_BYTES)) not in kept:
            if len("\n- ".join([*kept, text]).encode()) > _MOST_STEERING_BYTES:
                replace = wording.command("steer", project, "--clear TEXT")
                raise Failure(
                    f"All steering together may have {_MOST_STEERING_BYTES:,} bytes. To replace it: {replace}"
                )
            new.append(rows.Steer(project=project.name, text=text))
        if new:
            log.append(*new)
    return log.past(project.name).dialogue.steering


def dismiss(log: Log, name: str, number: int) -> None:
    with log.exclusive() as history:
        if number not in history.of(name).findings.known:
            raise Failure(f"{name} has no finding {number}. Leave out --dismiss to list them.")
        log.append(rows.FindingUpdate(project=name, id=number, status="dismissed"))


def checked(text: str, what: str, most_bytes: int) -> str:
    """The user's words on one line. They are refused rather than cut."""
    line = " ".join(printable(text).split())
    if not line:
        raise UsageError(f"{what} needs some text. Put it in quotes.")
    if len(line.encode()) > most_bytes:
        raise UsageError(f"{what} may have {most_bytes:,} bytes. Shorten it, or put it in the project's `goal`.")
    return line


def rest_note(log: Log, project: Project) -> str:
    """Says so if no agent is about to read what the user has written."""
    if project.is_sweep:
        return " But its agent is a sweep, which reads no prompt."
    halted = halts.halt(project, log.past(project.name))
    return f" But it is {halted.state}. Next: {halted.command}" if halted else ""


def pause(log: Log, project: Project) -> str:
    log.append(rows.Pause(project=project.name))
    when = "after the running experiment" if log.past(project.name).open else "now"
    return f"{project.name} is paused {when}, until `{wording.command('resume', project)}`."


def resume(log: Log, project: Project, *, reset: bool = False) -> str:
    with log.exclusive() as history:
        past = history.of(project.name)  # To lift a pause or a block is not to take up a done project again.
        renew = halts.stop_reason(project, past) is not None and not (past.paused or past.block)
        log.append(rows.Resume(project=project.name, renew=renew, reset=reset))
    if halted := halts.halt(project, log.past(project.name)):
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
