"""A project from the files of pi-autoresearch: an `.auto/` folder, or the older flat ones. None is changed."""

import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from autoresearchd.base.errors import Failure
from autoresearchd.base.text import count, fit, one_line, printable
from autoresearchd.config.schema import Project
from autoresearchd.exchange.other_tools import layouts
from autoresearchd.exchange.other_tools.layouts import FLAT_NAMES, FOLDER, Theirs
from autoresearchd.log import reader, rows, wording
from autoresearchd.log.log import Log
from autoresearchd.setup.init.answers import Answers, Found
from autoresearchd.setup.terminal import say
from autoresearchd.worker import backlog
from autoresearchd.workspace.toolchains import table
from autoresearchd.workspace.toolchains.project_files import ProjectFiles

_GOAL_BYTES = 2500  # A prompt has room for about so much, even when it is full.
_IDEA_BYTES = 600
_NOT_FOR_RUNS = ("log.jsonl", "ideas.md", "config.json", "hooks")
_ENDED = re.compile(r"(?i)#+\W*(already )?(tried|done|completed|rejected|failed|discarded|dead ends?)\b")


def propose(files: ProjectFiles, theirs: Theirs, branch: str) -> Found | None:
    if not (measure := theirs.find("measure.sh")):
        return None
    say(f"Found pi-autoresearch's {_path(measure, theirs)}. The branch is {branch}.")
    scripts = [measure, *filter(None, [theirs.find("checks.sh")])]
    stack = table.propose_for_scripts(files, "\n".join(map(layouts.read, scripts)))
    commands = [stack.command_prefix + _command(script, _path(script, theirs, files)) for script in scripts]
    answers = Answers(goal=_goal(theirs, files), benchmarks=commands[1:], metric_command=commands[0])
    answers.setup, answers.link, answers.copy = stack.setup, stack.link, stack.copy + _to_copy(files)
    hooks = {event: theirs.find(f"hooks/{event}.sh") for event in ("before", "after")}
    answers.further = {
        "worktree_dir": stack.worktree_dir,
        "frozen": [f"/{name}" for name in FLAT_NAMES.values() if name in files.tracked],
        "hooks": {event: _command(file, _path(file, theirs)) for event, file in hooks.items() if file},
        "stop": {"experiments": theirs.max_iterations} if theirs.max_iterations else {},
    }
    if any(hooks.values()):
        say("Its hooks will run in your checkout, outside the sandbox.")
    ideas = theirs.find("ideas.md")
    return Found(answers, _ideas(layouts.read(ideas)) if ideas else [])


def queue(project: Project, ideas: list[str]) -> str:
    """Those that the project has never had. Returns what to tell the user."""
    logged = reader.Cursor().advance() if ideas else iter(())
    known = {row.text.casefold() for row in logged if isinstance(row, rows.Idea) and row.project == project.name}
    new, log = list({text.casefold(): text for text in ideas if text.casefold() not in known}.values()), Log()
    for queued, text in enumerate(new):
        try:
            backlog.add(log, project, text)
        except Failure as failure:
            return f"Queued {queued} of your {count(len(new), 'idea')}. {failure}"
    return f"Queued {count(len(new), 'idea')}: `{wording.command('idea', project)}` lists them." if new else ""


def primary(prompt: str, names: list[str]) -> list[str]:
    """The metrics that a prompt calls so, as in `**Primary**: total_ms (ms, lower is better)`."""
    return [name for name in names if re.search(rf"(?i)\bprimary( metric)?[^\w\n]+{_whole(name)}", prompt)]


def stated_direction(prompt: str, name: str) -> str:
    """Empty unless the prompt says it after the metric's name, and says only one."""
    pattern = rf"(?i){_whole(name)}[^\w\n]+(?:[^\s()]+, )?(lower|higher) is better"
    said = {each.lower() for each in re.findall(pattern, prompt)}
    return said.pop() if name and len(said) == 1 else ""


def _whole(name: str) -> str:
    return rf"(?<![\w.]){re.escape(name)}(?!\.?\w)"


def _path(file: Path, theirs: Theirs, files: ProjectFiles | None = None) -> str:
    """As seen from the project's folder: in a worktree, if its `files` are given, and else in the user's checkout."""
    relative = os.path.relpath(file, theirs.folder)
    return relative if files is None or file.is_relative_to(theirs.folder) or files.has(relative) else str(file)


def _command(script: Path, path: str) -> str:
    interpreter = re.match(r"#!(.*)", layouts.read(script))
    is_shell = not interpreter or re.search(r"\b(ba)?sh\s*$", interpreter[1])
    return f"{interpreter[1].strip() if interpreter and not is_shell else 'bash'} {shlex.quote(path)}"


def _to_copy(files: ProjectFiles) -> list[str]:
    """Logs and ideas come and go, and a `copy` that is gone would block the project."""
    flat = [FLAT_NAMES[name] for name in ("measure.sh", "checks.sh", "prompt.md")]
    unwanted = [f"{FOLDER}/{name}" for name in _NOT_FOR_RUNS]
    return files.untracked(*flat) + [path for path in _untracked(files, FOLDER) if path not in unwanted]


def _untracked(files: ProjectFiles, path: str) -> Iterator[str]:
    if files.untracked(path):
        yield path
    elif path not in files.tracked and (files.folder / path).is_dir():
        for child in sorted((files.folder / path).iterdir()):
            yield from [] if child.name == "__pycache__" else _untracked(files, f"{path}/{child.name}")


def _goal(theirs: Theirs, files: ProjectFiles) -> str:
    if not (file := theirs.find("prompt.md")) or not (text := printable(layouts.read(file)).strip()):
        return ""
    path, start = _path(file, theirs, files), fit(text, _GOAL_BYTES)
    rest = f" Read the rest in {path}." * (start != text)
    return f"{start}\n\nThat was written for another tool: ignore what it says of logging, commits and looping.{rest}"


def _ideas(text: str) -> list[str]:
    """The items of a list, each with what is indented below it; or else the lines. Not those that are ticked off."""
    bullet = r"(?:[-*+]|\d+[.)])\s+"
    indents = [len(indent) for indent in re.findall(rf"(?m)^([ \t]*){bullet}", text)]
    items: list[str] = []
    is_ended = False
    for line in filter(str.strip, re.sub(r"(?s)<!--.*?-->", "", text).split("\n")):
        if line.startswith("#"):
            is_ended = bool(_ENDED.match(line))
            items.append("")
        elif is_ended:
            continue
        elif items and items[-1] and len(line) - len(line.lstrip()) > min(indents, default=0):
            items[-1] += " " + line.strip()
        elif re.match(bullet, line.lstrip()) or not indents:
            items.append(re.sub(rf"^{bullet}(\[ \]\s*)?", "", line.strip()))
    waiting = [item for item in items if re.search(r"\w", item) and not re.match(r"\[[xX]\]|~~", item)]
    return [fit(one_line(item, _IDEA_BYTES), _IDEA_BYTES) for item in waiting]
