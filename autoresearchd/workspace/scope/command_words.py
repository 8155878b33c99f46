"""The words of a shell command, and the files that they may name."""

import os
import re
import shlex
from collections.abc import Iterable
from itertools import pairwise

from autoresearchd.workspace.toolchains import table as toolchains
from autoresearchd.workspace.toolchains.make import MAKEFILES

_RECIPE_FILES = {
    "make": list(MAKEFILES),
    "gmake": list(MAKEFILES),
    "cmake": ["CMakeLists.txt"],
    "ctest": ["CMakeLists.txt"],
    "meson": ["meson.build"],
    "just": ["justfile", "Justfile", ".justfile"],
}
_BEFORE_A_FOLDER = ("cd", "pushd", "-C", "--directory")
_BETWEEN_PROGRAMS = ("&&", "||", ";", "|", "&", "(", ")")

_MAKE_RULE = re.compile(r"^(\w[\w./ -]*):(?!:?=)", re.MULTILINE)  # `:=` and `::=` set a variable instead.
_PWD_PREFIX = re.compile(r"^\$(?:PWD|\{PWD\})/")


def words(command: str) -> list[str]:
    """List the words of a shell command, with those of a quoted inner command and the value of `--flag=value`."""
    found = []
    for word in _split(command):
        found.append(word)
        is_inner_command = word != command and len(word.split()) > 1
        if is_inner_command:
            found += words(word)
        elif "=" in word:
            found.append(word.partition("=")[2])
    return found


def of_last_program(command: str) -> list[str]:
    """List the words of a command's last part. There are none if words added at its end would not join that part."""
    if re.search(r"(^|\s)#|\n\s*\S", command):  # It has a comment, or several lines.
        return []
    last: list[str] = []
    for word in _split(command):
        last = [] if word in _BETWEEN_PROGRAMS else [*last, word]
    return last


def named_paths(commands: Iterable[str]) -> set[str]:
    """Find every relative path that the commands' words could name. The caller keeps those that are tracked files."""
    found: set[str] = set()
    for command in commands:
        names = [_as_file_name(word) for word in words(command)]
        found |= in_working_folders(command, names + toolchains.modules_run_by(words(command)))
    return found


def recipe_paths(commands: Iterable[str]) -> set[str]:
    """Find the files that a build tool would read. They count if new too: a GNUmakefile overrides a Makefile."""
    found: set[str] = set()
    for command in commands:
        found |= in_working_folders(command, _recipe_files(command))
    return found


def module_paths(commands: Iterable[str]) -> set[str]:
    """Find the files that the commands could run as modules, as with Python's `-m`."""
    found: set[str] = set()
    for command in commands:
        found |= in_working_folders(command, toolchains.modules_run_by(words(command)))
    return found


def in_working_folders(command: str, names: list[str]) -> set[str]:
    """Join each name to each folder that the command may work in, and keep the paths that are relative."""
    joined: set[str] = set()
    for folder in _working_folders(command):
        joined.update(os.path.normpath(os.path.join(folder, name)) for name in names if name)
    return {path for path in joined if not os.path.isabs(path)}


def make_targets(makefile: str) -> set[str]:
    """Find the targets in the text of a Makefile. Make takes a target for done if a file has its name."""
    targets: set[str] = set()
    for names in _MAKE_RULE.findall(makefile):
        targets.update(names.split())
    return targets


def _split(command: str) -> list[str]:
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
    try:
        return list(lexer)
    except ValueError:  # A quote is not closed.
        return command.split()


def _as_file_name(word: str) -> str:
    """Drop a leading `$PWD/`, and the `::name` with which pytest picks one test of a file."""
    file = word.partition("::")[0]
    return _PWD_PREFIX.sub("", file)


def _recipe_files(command: str) -> list[str]:
    files = []
    for word in words(command):
        files += _RECIPE_FILES.get(os.path.basename(word), [])
    return files


def _working_folders(command: str) -> list[str]:
    folders = [""]
    for previous, word in pairwise(words(command)):
        if previous in _BEFORE_A_FOLDER:
            # It may start from the project's folder, or from the folder that was entered last.
            folders += [word, os.path.join(folders[-1], word)]
    return folders
