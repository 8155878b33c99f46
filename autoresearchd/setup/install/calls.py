"""The shell commands by which Claude Code calls this program: writing them, and knowing them again."""

import re
import shlex
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from autoresearchd.base import paths, spawn

# One word of the shell, with its quotes. It has no operator that is not quoted.
_WORD = r"""(?:'[^']*'|"[^"]*"|[^\s'"&|;<>()])+"""
# Every form that an install has written, and the plain `autoresearchd hook` that a user may write.
_CALL = re.compile(
    rf"(?:CLAUDE_CONFIG_DIR={_WORD} )?"
    rf"(?P<program>{_WORD})"
    r"(?P<module>(?: -X utf8)?(?: -P)? -m autoresearchd)?"
    r" (?P<verb>hook|statusline)"
    rf"(?: --(?:config|wrap) (?P<value>{_WORD}))?"
)
_HOOK_ANYWHERE = re.compile(r"""\bautoresearchd['"]? (--config \S+ )?hook\b""")


class Verb(StrEnum):
    HOOK = "hook"
    STATUS_LINE = "statusline"


@dataclass(frozen=True)
class Call:
    """A shell command that runs this program and nothing else."""

    program: str
    value: str | None  # Of its one option: the hook's config, or the command that the status line wraps.


def parse(command: str, verb: Verb) -> Call | None:
    """Take a command apart if all that it does is call this program with `verb`."""
    found = _CALL.fullmatch(command.strip())
    if not found or found["verb"] != verb:
        return None
    program = _unquoted(found["program"])
    if not found["module"] and Path(program).name != "autoresearchd":
        return None
    if found["value"] is None:
        return Call(program, None)
    return Call(program, _unquoted(found["value"]))


def contains_hook(command: str) -> bool:
    """Whether the command calls our hook, whatever else it does."""
    return _HOOK_ANYWHERE.search(command) is not None


def hook_command(config: Path) -> str:
    return _command([Verb.HOOK, *config_option(config)])


def status_line_command(wrapped: str | None) -> str:
    arguments: list[str] = [Verb.STATUS_LINE]
    if wrapped:
        arguments += ["--wrap", wrapped]
    return _command(arguments)


def config_option(config: Path) -> list[str]:
    """The arguments that choose this config. The default one needs none."""
    if config == paths.default_config():
        return []
    return ["--config", str(config)]


def _command(arguments: list[str]) -> str:
    command = shlex.join(spawn.own_command(*arguments))
    if folder := spawn.claude_config_dir():
        return f"CLAUDE_CONFIG_DIR={shlex.quote(folder)} {command}"
    return command


def _unquoted(word: str) -> str:
    try:
        return "".join(shlex.split(word))
    except ValueError:
        return word
