"""The files of the /autoresearch skill."""

import os
import re
import shlex
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from autoresearchd.base import paths, spawn
from autoresearchd.setup.install import calls
from autoresearchd.setup.install.changes import Editor

_SKILL = "SKILL.md"
_INSTRUCTIONS = "loop.md"

# The program's name where it begins a command: in backticks, or in a permission such as `Bash(autoresearchd ...)`.
_PROGRAM_IN_COMMAND = re.compile(rb"(?<=[`(])autoresearchd(?= )")


def install(editor: Editor, config: Path) -> None:
    folder = paths.skill_dir()
    editor.put_unless_edited("skill", folder / _SKILL, _render(config))
    editor.put_unless_edited("instructions", folder / _INSTRUCTIONS, _bundled(_INSTRUCTIONS))


def uninstall(editor: Editor, config: Path) -> None:
    folder = paths.skill_dir()
    editor.remove_unless_edited("skill", folder / _SKILL, _render(config))
    editor.remove_unless_edited("instructions", folder / _INSTRUCTIONS, _bundled(_INSTRUCTIONS))
    if not editor.dry_run:
        with suppress(OSError):  # It holds files of the user's.
            folder.rmdir()


def is_installed() -> bool:
    return (paths.skill_dir() / _SKILL).is_file()


def _render(config: Path) -> bytes:
    """The bundled skill, with commands that find this program and this config."""
    start = shlex.join(_program() + calls.config_option(config))
    return _PROGRAM_IN_COMMAND.sub(lambda _: os.fsencode(start), _bundled(_SKILL))


def _program() -> list[str]:
    """The shortest command that runs this program."""
    if shutil.which("autoresearchd"):
        return ["autoresearchd"]
    if beside_python := shutil.which("autoresearchd", path=Path(sys.executable).parent):
        return [beside_python]
    return spawn.own_command()


def _bundled(name: str) -> bytes:
    return paths.bundled(f"skills/autoresearch/{name}").read_bytes()
