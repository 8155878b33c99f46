"""A project from the files of pi-autoresearch: an `.auto/` folder, or the older flat ones. None is changed."""

import os
import re
import shlex
from pathlib import Path

from pathspec import GitIgnoreSpec

from autoresearchd.base.text import printable
from autoresearchd.exchange.other_tools import layouts
from autoresearchd.exchange.other_tools.layouts import FLAT_NAMES, FOLDER, VISIBLE_FOLDER, ToolFiles
from autoresearchd.setup.editing.config_edit import Keys
from autoresearchd.setup.init import pi_prompt
from autoresearchd.setup.init.answers import Answers, Found
from autoresearchd.setup.terminal import say
from autoresearchd.workspace.toolchains import table
from autoresearchd.workspace.toolchains.project_files import ProjectFiles

_FOR_RUNS = ("measure.sh", "checks.sh", "prompt.md")
# Logs and ideas come and go, and a `copy` that is gone would block the project.
_NOT_FOR_RUNS = ("log.jsonl", "ideas.md", "config.json", "hooks")

_SHEBANG = re.compile(r"#!(?P<interpreter>.*)")
_SHELL = re.compile(r"\b(ba)?sh\s*$")


def propose(files: ProjectFiles, theirs: ToolFiles, branch: str) -> Found | None:
    """Propose a project that runs pi-autoresearch's scripts, or return None if the folder has none."""
    measure = theirs.find("measure.sh")
    if measure is None:
        return None
    say(f"Found pi-autoresearch's {_path_in_checkout(measure, theirs)}. The branch is {branch}.")
    checks = theirs.find("checks.sh")
    proposal = table.propose_for_scripts(files, _text(measure) + "\n" + _text(checks))

    def command(script: Path) -> str:
        return proposal.command_prefix + _command(script, _path_in_worktree(script, theirs, files))

    answers = Answers(
        goal=_goal(theirs, files),
        metric_command=command(measure),
        setup=proposal.setup,
        copy=proposal.copy + _to_copy(files, theirs),
        frozen=_to_freeze(files, theirs),
        link=proposal.link,
        further=_further_keys(theirs),
    )
    if checks is not None:
        answers.benchmarks.append(command(checks))
    if answers.further["hooks"]:
        say("Its hooks will run in your checkout, outside the sandbox.")
    return Found(answers, ideas=theirs.find("ideas.md"))


def _goal(theirs: ToolFiles, files: ProjectFiles) -> str:
    file = theirs.find("prompt.md")
    prompt = printable(_text(file)).strip()
    if file is None or not prompt:
        return ""
    return pi_prompt.as_goal(prompt, _path_in_worktree(file, theirs, files))


def _to_freeze(files: ProjectFiles, theirs: ToolFiles) -> list[str]:
    """List the tool's own files, other than those in `.auto/`, and what its prompt declares off limits."""
    paths = [name for name in FLAT_NAMES.values() if files.has(name)]
    if _uses_visible_folder(theirs) and files.matching(f"^{VISIBLE_FOLDER}/"):
        paths.append(f"{VISIBLE_FOLDER}/")
    patterns = [f"/{path}" for path in paths]
    for pattern in pi_prompt.off_limits(_text(theirs.find("prompt.md"))):
        if any(GitIgnoreSpec.from_lines([pattern]).match_files(files.tracked)):
            patterns.append(pattern)
    return patterns


def _uses_visible_folder(theirs: ToolFiles) -> bool:
    script = theirs.find("measure.sh")
    return script is not None and script.parent == theirs.folder / VISIBLE_FOLDER


def _further_keys(theirs: ToolFiles) -> Keys:
    keys: Keys = {"hooks": _hooks(theirs)}
    if theirs.max_iterations:
        keys["stop"] = {"experiments": theirs.max_iterations}
    return keys


def _hooks(theirs: ToolFiles) -> Keys:
    hooks = {}
    for event in ("before", "after"):
        if script := theirs.find(f"hooks/{event}.sh"):
            hooks[event] = _command(script, _path_in_checkout(script, theirs))
    return hooks


def _command(script: Path, path: str) -> str:
    """Return the command that runs a script, which need not be executable."""
    shebang = _SHEBANG.match(layouts.read(script))
    interpreter = "bash"
    if shebang and not _SHELL.search(shebang["interpreter"]):
        interpreter = shebang["interpreter"].strip()
    return f"{interpreter} {shlex.quote(path)}"


def _path_in_checkout(file: Path, theirs: ToolFiles) -> str:
    return os.path.relpath(file, theirs.folder)


def _path_in_worktree(file: Path, theirs: ToolFiles, files: ProjectFiles) -> str:
    """Name a file by a relative path if a worktree will have it, and else by its full path in the user's checkout."""
    relative = _path_in_checkout(file, theirs)
    if file.is_relative_to(theirs.folder) or files.has(relative):
        return relative
    return str(file)


def _to_copy(files: ProjectFiles, theirs: ToolFiles) -> list[str]:
    """List those of the tool's files that a run needs, and that are not committed."""
    flat = [FLAT_NAMES[name] for name in _FOR_RUNS]
    folder = VISIBLE_FOLDER if _uses_visible_folder(theirs) else FOLDER
    names = [*_NOT_FOR_RUNS, *(FLAT_NAMES[name] for name in _NOT_FOR_RUNS if name in FLAT_NAMES)]
    unwanted = [f"{folder}/{name}" for name in names]
    in_folder = [path for path in _untracked_within(files, folder) if path not in unwanted]
    return files.untracked(*flat) + in_folder


def _untracked_within(files: ProjectFiles, path: str) -> list[str]:
    """List what is not committed at or below a path. A folder of which nothing is committed counts as one."""
    if files.untracked(path):
        return [path]
    if files.has(path) or not (files.folder / path).is_dir():
        return []
    found = []
    for child in sorted((files.folder / path).iterdir()):
        if child.name != "__pycache__":
            found += _untracked_within(files, f"{path}/{child.name}")
    return found


def _text(file: Path | None) -> str:
    if file is None:
        return ""
    return layouts.read(file)
