"""What the user tells a project's loop. Each is a row in the log, so it reaches a worker now or after a restart.

A function that returns text returns the message for the user.
"""

import os
from pathlib import Path

from autoresearchd.base.errors import Failure, UsageError
from autoresearchd.base.text import listing, one_line, printable
from autoresearchd.config.schema import Project
from autoresearchd.log import rows, wording
from autoresearchd.log.fold.past import Past
from autoresearchd.log.log import Log
from autoresearchd.log.words import Choice, FindingStatus
from autoresearchd.worker import halts
from autoresearchd.workspace.scope import survey

_MOST_STEERING_BYTES = 2000
_MOST_REPLY_BYTES = 1000
_MOST_QUESTIONS_LISTED = 10


def answer(log: Log, project: Project, choice: Choice, folder: str | None = None) -> str:
    """Tell a stuck project how to go on."""
    needs_folder = choice == Choice.NARROW
    if needs_folder != bool(folder):
        example = wording.command("answer", project, "narrow src")
        raise UsageError(f"Only `narrow` takes a folder, and it needs one: {example}")
    narrowed = None
    if folder:
        narrowed = _folder_to_narrow_to(project, folder)
    with log.exclusive() as history:
        if not halts.is_stuck(project, history.of(project.name)):
            raise Failure(f"{project.name} is not stuck, so there is nothing to answer. See `autoresearchd status`.")
        log.append(rows.Answer(project=project.name, choice=choice, folder=narrowed))
    return _effect_of(choice, project, log.past(project.name))


def reply(log: Log, project: Project, number: int, text: str) -> str:
    """Answer the question that the agent of experiment `number` asked."""
    with log.exclusive() as history:
        dialogue = history.of(project.name).dialogue
        if dialogue.question(number) is None:
            numbers = [str(question.id) for question in dialogue.questions]
            known = listing(numbers, _MOST_QUESTIONS_LISTED) or "none"
            raise Failure(f"{project.name} has no question {number}. Open ones: {known}. See `autoresearchd status`.")
        line = checked(text, "An answer", _MOST_REPLY_BYTES)
        log.append(rows.Reply(project=project.name, id=number, text=line))
    return f"The next prompts of {project.name} have your answer.{unread_note(log, project)}"


def steer(log: Log, project: Project, text: str | None, *, clear: bool) -> list[str]:
    """Clear the steering, or add to it, or both. Returns the steering that is now in force."""
    with log.exclusive() as history:
        kept = history.of(project.name).dialogue.steering
        new = []
        if clear:
            kept = []
            new.append(rows.Steer(project=project.name, text=""))
        if text is not None:
            line = checked(text, "Steering", _MOST_STEERING_BYTES)
            if line not in kept:
                _refuse_too_much_steering(project, [*kept, line])
                new.append(rows.Steer(project=project.name, text=line))
        if new:
            log.append(*new)
    return log.past(project.name).dialogue.steering


def dismiss(log: Log, name: str, number: int) -> None:
    """Record that the user does not care about a finding."""
    with log.exclusive() as history:
        if number not in history.of(name).findings.known:
            raise Failure(f"{name} has no finding {number}. Leave out --dismiss to list them.")
        log.append(rows.FindingUpdate(project=name, id=number, status=FindingStatus.DISMISSED))


def pause(log: Log, project: Project) -> str:
    log.append(rows.Pause(project=project.name))
    until = f"until `{wording.command('resume', project)}`"
    if log.past(project.name).open:
        return f"{project.name} is paused after the running experiment, {until}."
    return f"{project.name} is paused now, {until}."


def resume(log: Log, project: Project, *, reset: bool = False) -> str:
    """Lift a pause or a block. If there is neither, take up a done project again."""
    with log.exclusive() as history:
        past = history.of(project.name)
        is_done = halts.stop_reason(project, past) is not None
        renew = is_done and not past.is_resting
        log.append(rows.Resume(project=project.name, renew=renew, reset=reset))
    if halted := halts.halt(project, log.past(project.name)):
        return f"{project.name} is still {halted.state}: {halted.detail}. Run: {halted.command}"
    return f"{project.name} may go on."


def checked(text: str, what: str, most_bytes: int) -> str:
    """Put the user's words on one line. Too many are refused rather than cut."""
    line = " ".join(printable(text).split())
    if not line:
        raise UsageError(f"{what} needs some text. Put it in quotes.")
    if len(line.encode()) > most_bytes:
        raise UsageError(f"{what} may have {most_bytes:,} bytes. Shorten it, or put it in the project's `goal`.")
    return line


def unread_note(log: Log, project: Project) -> str:
    """Give a sentence to append if no agent is about to read what the user has written."""
    if project.is_sweep:
        return " But its agent is a sweep, which reads no prompt."
    if halted := halts.halt(project, log.past(project.name)):
        return f" But it is {halted.state}. Next: {halted.command}"
    return ""


def _effect_of(choice: Choice, project: Project, past: Past) -> str:
    match choice:
        case Choice.MORE_TIME:
            minutes = project.time_limit_minutes * past.time_factor
            return f"{project.name} goes on, with {minutes:g} minutes for each experiment."
        case Choice.NARROW if past.narrowed:
            return f"{project.name} goes on, only inside {past.narrowed}/."
        case Choice.NARROW:
            return f"{project.name} goes on, in its whole scope."
        case Choice.SKIP:
            return f"{project.name} is skipped until `{wording.command('resume', project)}`."
        case Choice.CONTINUE:
            return f"{project.name} goes on."


def _folder_to_narrow_to(project: Project, folder: str) -> str | None:
    """Give the folder's path from the project's root, or None if it is the root."""
    root = Path(project.path).resolve()
    target = (root / os.path.expanduser(folder)).resolve()
    if not target.is_dir() or not target.is_relative_to(root):
        raise UsageError(f"{one_line(folder)} is not a folder inside {project.path}. Give its path from there.")
    if target == root:
        return None
    relative = target.relative_to(root).as_posix()
    editable = survey.of_tip(project).editable
    if not any(path.startswith(relative + "/") for path in editable):
        raise UsageError(f"The agent may change no file in {one_line(relative)}. Choose another folder.")
    return relative


def _refuse_too_much_steering(project: Project, lines: list[str]) -> None:
    as_in_prompt = "\n- ".join(lines)
    if len(as_in_prompt.encode()) > _MOST_STEERING_BYTES:
        replace = wording.command("steer", project, "--clear TEXT")
        raise Failure(f"All steering together may have {_MOST_STEERING_BYTES:,} bytes. To replace it: {replace}")
