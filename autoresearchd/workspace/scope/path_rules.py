"""Which paths a change may touch. Paths are relative to the project's folder; those outside it start with `../`."""

import os
from collections.abc import Iterable

from pathspec import GitIgnoreSpec

from autoresearchd.config.schema import Project
from autoresearchd.workspace.scope import claude_folder, command_words, patterns
from autoresearchd.workspace.toolchains.python import toolchain as python


class _Caseless:
    """Patterns that ignore case: on macOS, a runner would load `Conftest.py` too."""

    def __init__(self, lines: list[str]) -> None:
        self._spec = GitIgnoreSpec.from_lines(line.lower() for line in lines)

    def match_file(self, path: str) -> bool:
        return self._spec.match_file(path.lower())


_TESTS = _Caseless(patterns.TESTS)
_TOOLING = _Caseless(patterns.TOOLING)
_RUNNER_CONFIG = _Caseless(patterns.RUNNER_CONFIG)
_LITTER = GitIgnoreSpec.from_lines(patterns.LITTER)
_FROZEN_IN_CLAUDE_FOLDER = GitIgnoreSpec.from_lines(claude_folder.ALWAYS_FROZEN)


class PathRules:
    """Says of any path whether it is frozen, and whether it is in a project's scope.

    `pinned` are the files that the commands name or that frozen links point at.
    `narrowed` is a folder to which the scope is limited further.
    """

    def __init__(self, project: Project, pinned: Iterable[str], *, narrowed: str | None = None) -> None:
        self.hooked = _hooked(project)
        self._pinned = set(pinned)
        self._modules = command_words.module_paths(project.commands)
        self._import_folders = _import_folders(self._pinned)
        self._case_folders = [os.path.relpath(case.folder, project.path) for case in project.cases]
        self._frozen = [GitIgnoreSpec.from_lines(project.frozen), GitIgnoreSpec.from_lines(project.analysis_plan)]
        if project.is_claude_config:
            self._frozen.append(_FROZEN_IN_CLAUDE_FOLDER)
        self._unfrozen = GitIgnoreSpec.from_lines(project.unfrozen)
        self._new_tests = GitIgnoreSpec.from_lines(project.new_tests)
        self._scope = GitIgnoreSpec.from_lines(project.scope) if project.scope else None
        self._narrowed = narrowed
        self._only_instructions = project.is_claude_config and project.edits_claude_config

    def is_editable(self, path: str) -> bool:
        return self.is_in_scope(path) and not self.is_frozen(path)

    def is_in_scope(self, path: str) -> bool:
        if is_outside(path):
            return False
        if self._narrowed and not path.startswith(self._narrowed + "/"):
            return False
        if self._only_instructions and not is_within(path, claude_folder.CLAUDE_CONFIG):
            return False
        return self._scope is None or self._scope.match_file(path)

    def is_frozen(self, path: str, *, new: bool = False) -> bool:
        """Must a change leave this file alone? With `new`: must it not create the file?"""
        if self._is_always_frozen(path):
            return True
        if self._unfrozen.match_file(path):
            return False
        if new and self._is_wanted_test(path):
            return False
        if self._is_pinned(path):
            return True
        if new and self._replaces_frozen_module(path):
            return True
        if is_outside(path):
            return False
        return _TOOLING.match_file(path) or _TESTS.match_file(path)

    def is_yardstick(self, path: str) -> bool:
        """Is the file frozen because it measures? A manifest is frozen too, but is part of what is measured."""
        if not self.is_frozen(path):
            return False
        return is_evaluation(path) or not _TOOLING.match_file(path)

    def is_new_test(self, path: str) -> bool:
        """Is this new file a test that nobody asked for? It is then left out of the candidate, at no cost."""
        if not _TESTS.match_file(path) or _TOOLING.match_file(path):
            return False
        return not self._unfrozen.match_file(path) and not self._is_wanted_test(path)

    def is_litter(self, path: str) -> bool:
        return _LITTER.match_file(path)

    def _is_always_frozen(self, path: str) -> bool:
        """Is the file frozen whatever `unfrozen` says?"""
        if path in self.hooked:  # Once merged, it would run outside the sandbox.
            return True
        if is_within(path, self._case_folders):
            return True
        return not is_outside(path) and any(spec.match_file(path) for spec in self._frozen)

    def _is_pinned(self, path: str) -> bool:
        """Is the file pinned, or a folder above it?"""
        while path:
            if path in self._pinned:
                return True
            path = path.rpartition("/")[0]
        return False

    def _replaces_frozen_module(self, new_path: str) -> bool:
        """Would Python use a new file in place of something frozen? It prefers `x/__init__.py` to `x.py`."""
        if new_path in self._modules:
            return True
        module = python.module_of(new_path)
        if module is None:
            return False
        return python.shadows_library(module, self._import_folders) or self.is_frozen(module)

    def _is_wanted_test(self, new_path: str) -> bool:
        """Does `new_tests` allow this file? It never allows a runner's config, or a module that shadows a library."""
        if not self._new_tests.match_file(new_path) or _TOOLING.match_file(new_path):
            return False
        module = python.module_of(new_path)
        return module is None or not python.shadows_library(module, [os.path.dirname(module)])


def is_evaluation(path: str) -> bool:
    """Is the file a test, or a test runner's config?"""
    return _TESTS.match_file(path) or _RUNNER_CONFIG.match_file(path)


def is_outside(path: str) -> bool:
    """Does the path lie outside the project's folder?"""
    return path.startswith("../")


def is_within(path: str, folders: Iterable[str]) -> bool:
    """Is the path one of these, or below one?"""
    return any(path == folder or path.startswith(folder + "/") for folder in folders)


def _import_folders(pinned: set[str]) -> set[str]:
    """List the folders where Python looks for a module before it looks in its library."""
    script_folders = {os.path.dirname(path) for path in pinned if path.endswith(".py")}
    return {"", "src"} | script_folders


def _hooked(project: Project) -> set[str]:
    """Find the files that the user's hooks name by any path, and those that `notify` names by a full one."""
    hooks = [command for command in (project.hooks.before, project.hooks.after) if command]
    found = command_words.named_paths(hooks)
    for command in [*hooks, project.notify or ""]:
        found |= _named_in_full(command, project.path)
    return found


def _named_in_full(command: str, folder: str) -> set[str]:
    """Find the files that a command names by a full path, and return them relative to `folder`."""
    found = set()
    for word in command_words.words(command):
        path = os.path.expanduser(os.path.expandvars(word))
        if os.path.isabs(path):
            found.add(os.path.relpath(os.path.realpath(path), os.path.realpath(folder)))
    return found
