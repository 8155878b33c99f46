"""What a command runs in turn, through shell scripts, a Makefile or the scripts of a package.json.

A wrapper names the code to improve as well as the code that scores it, and only their names tell them apart.
"""

import os
import posixpath
import re
from collections.abc import Iterable
from functools import cache

from autoresearchd.base.text import json_object
from autoresearchd.config.schema import Project
from autoresearchd.git.repository import Entry, Repository
from autoresearchd.workspace.scope import command_words
from autoresearchd.workspace.scope.path_rules import is_within
from autoresearchd.workspace.toolchains.project_files import section

_SCORING_WORD = re.compile(
    r"bench\w*|perf|scor(?:e|er|ing)|measure|eval(?:uate|uation)?|grade?r?|harness|checks?|verify|tests?"
)
_SCORING_FOLDERS = {"bench", "benchmark", "benchmarks", "perf"}
_SHELL_SUFFIXES = (".sh", ".bash")
_SCRIPT_SUFFIXES = (*_SHELL_SUFFIXES, "", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".awk", ".jq", ".lua")
_LONGEST_WRAPPER = 100_000  # Characters. A longer one was generated, as `configure` is, and only builds.

_SHELL_SHEBANG = re.compile(r"#!.*\b(?:ba|da|z)?sh\b")
_COMMENT = re.compile(r"(?:^|\s)#.*", re.MULTILINE)
_FOLDER_IN_VARIABLE = re.compile(r"\$\w+/|[)}]\"?/")  # The end of `$HERE/`, `${HERE}/` or `$(dirname "$0")/`.
_PATH = re.compile(r"[\w.][\w./-]*")
_PACKAGE_MANAGER = re.compile(r"\b(?:npm|pnpm|yarn|bun)\b")
_SCRIPT_NAME = re.compile(r"[\w:.-]+")


class Wrappers:
    """The wrappers that some commands lead to, in one commit."""

    def __init__(self, repository: Repository, project: Project, entries: dict[str, Entry]) -> None:
        self._repository = repository
        self._entries = entries
        self._brought_in = project.copy + project.link
        self._read = cache(self._read_anew)
        self.texts: dict[str, str] = {}  # The commands in each wrapper, by its path.
        self._named: dict[str, set[str]] = {}  # The files that each wrapper names.
        self._commands = project.all_commands
        for command in self._commands:
            self._follow(command, folder="")

    def scoring_files(self) -> set[str]:
        """Find the tracked scripts behind the wrappers that test or score, and the wrappers on the way to those."""
        found = {path for named in self._named.values() for path in named if is_named_for_scoring(path)}
        while leading := {wrapper for wrapper, named in self._named.items() if named & found} - found:
            found |= leading
        return found & self._entries.keys()

    def scoring_folders(self) -> set[str]:
        """Find the tracked folders of benchmarks that are named as a whole, as in `go build ./bench`."""
        named: set[str] = set()
        for text in (*self._commands, *self.texts.values()):
            named.update(path.removesuffix("/...") for path in _possible_paths(text, folder=""))
        folders = {path for path in named if posixpath.basename(path) in _SCORING_FOLDERS}
        return {folder for folder in folders if any(path.startswith(folder + "/") for path in self._entries)}

    def _follow(self, text: str, folder: str) -> set[str]:
        """Return the scripts that some commands name, and look into each that is a wrapper."""
        scripts = {path for path in _possible_paths(text, folder) if _is_script(path) and self._exists(path)}
        recipes = set(filter(self._exists, command_words.recipe_paths(text.splitlines())))
        for path in sorted(recipes.union(filter(self._is_shell, scripts))):
            self._enter(path, _COMMENT.sub("", self._read(path)), posixpath.dirname(path))
        if _PACKAGE_MANAGER.search(text):
            scripts |= self._follow_package_scripts(text)
        return scripts | recipes

    def _follow_package_scripts(self, text: str) -> set[str]:
        """Each script counts as a wrapper of its own, under a name that is no file's."""
        words = set(_SCRIPT_NAME.findall(text))
        wanted = {prefix + word for word in words for prefix in ("", "pre", "post")}
        entered = set()
        for manifest in filter(self._exists, command_words.in_working_folders(text, ["package.json"])):
            for name, command in section(json_object(self._read(manifest)), "scripts").items():
                if name in wanted:
                    entered.add(f"{manifest} {name}")
                    self._enter(f"{manifest} {name}", str(command), posixpath.dirname(manifest))
        return entered

    def _enter(self, wrapper: str, text: str, folder: str) -> None:
        if wrapper not in self.texts and len(text) < _LONGEST_WRAPPER:
            self.texts[wrapper] = text
            self._named[wrapper] = self._follow(text, folder)

    def _is_shell(self, path: str) -> bool:
        if path.endswith(_SHELL_SUFFIXES):
            return True
        return not posixpath.splitext(path)[1] and bool(_SHELL_SHEBANG.match(self._read(path)))

    def _exists(self, path: str) -> bool:
        if path in self._entries:
            return self._entries[path].is_file
        return is_within(path, self._brought_in) and os.path.isfile(self._repository.folder / path)

    def _read_anew(self, path: str) -> str:
        if path in self._entries:
            return os.fsdecode(self._repository.content(self._entries[path].object))
        return os.fsdecode((self._repository.folder / path).read_bytes())


def is_named_for_scoring(path: str) -> bool:
    *folders, name = path.lower().split("/")
    words = re.findall("[a-z]+", posixpath.splitext(name)[0])
    return any(map(_SCORING_WORD.fullmatch, words)) or not _SCORING_FOLDERS.isdisjoint(folders)


def _is_script(path: str) -> bool:
    return posixpath.splitext(path)[1] in _SCRIPT_SUFFIXES


def _possible_paths(text: str, folder: str) -> Iterable[str]:
    """A script may name a file from the project's folder, from its own, or from one that it enters."""
    names = _PATH.findall(_FOLDER_IN_VARIABLE.sub(" ", text))
    names += command_words.module_paths(text.splitlines())
    names += [posixpath.join(folder, name) for name in names]
    return command_words.in_working_folders(text, names)
