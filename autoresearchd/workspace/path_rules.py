"""Which paths a change may touch. Paths are relative to the project's folder; those outside it start with `../`."""

import os
from collections.abc import Iterable
from itertools import accumulate

from pathspec import GitIgnoreSpec

from autoresearchd.config.schema import Project
from autoresearchd.workspace import implied


class PathRules:
    def __init__(self, project: Project, pinned: Iterable[str], *, narrowed: str | None = None) -> None:
        """`pinned` are the files that the commands name or that frozen links point at."""
        self._pinned = set(pinned)
        self._modules = implied.module_paths(project.commands)
        self.hooked = _hooked(project)
        self._narrowed = narrowed
        self._script_folders = {"", "src"} | {os.path.dirname(path) for path in self._pinned if path.endswith(".py")}
        self._scope = GitIgnoreSpec.from_lines(project.scope) if project.scope else None
        self._frozen = GitIgnoreSpec.from_lines(project.frozen)
        self._plan = GitIgnoreSpec.from_lines(project.analysis_plan)
        self._cases = [os.path.relpath(case.folder, project.path) for case in project.cases]
        is_listed = project.is_claude_config and project.mode == "judge"
        self._allowed = implied.CLAUDE_CONFIG if is_listed else None
        self._unfrozen = GitIgnoreSpec.from_lines(project.unfrozen)
        self._new_tests = GitIgnoreSpec.from_lines(project.new_tests)
        self._ours = GitIgnoreSpec.from_lines(implied.OURS if project.is_claude_config else [])

    def is_frozen(self, path: str, *, new: bool = False) -> bool:
        inside = not is_outside(path)
        if path in self.hooked:  # Once merged, it would run outside the sandbox.
            return True
        if inside and any(spec.match_file(path) for spec in (self._frozen, self._plan, self._ours)):
            return True
        if is_within(path, self._cases):
            return True
        if self._unfrozen.match_file(path) or (new and self._is_wanted_test(path)):
            return False
        is_pinned = not self._pinned.isdisjoint(accumulate(path.split("/"), "{}/{}".format))  # Or a folder above it.
        if is_pinned or (new and self._stands_in(path)):
            return True
        return inside and (_TOOLING.match_file(path.lower()) or _TESTS.match_file(path.lower()))

    def _stands_in(self, new_path: str) -> bool:
        """Would a new file be used in place of something frozen? Python prefers `x/__init__.py` to `x.py`."""
        if new_path in self._modules:
            return True
        module = implied.module_of(new_path)
        return module is not None and (implied.shadows_library(module, self._script_folders) or self.is_frozen(module))

    def is_in_scope(self, path: str) -> bool:
        if is_outside(path) or (self._narrowed and not path.startswith(self._narrowed + "/")):
            return False
        if self._allowed and not is_within(path, self._allowed):
            return False
        return self._scope is None or self._scope.match_file(path)

    def is_yardstick(self, path: str) -> bool:
        """Is it frozen because it measures? A manifest is frozen too, but is part of what is measured."""
        return self.is_frozen(path) and (is_evaluation(path) or not _TOOLING.match_file(path.lower()))

    def is_editable(self, path: str) -> bool:
        return self.is_in_scope(path) and not self.is_frozen(path)

    def is_new_test(self, path: str) -> bool:
        """Of a new file: is it a test, which is left out of the candidate at no cost?"""
        caseless = path.lower()
        is_test = _TESTS.match_file(caseless) and not _TOOLING.match_file(caseless)
        return is_test and not self._unfrozen.match_file(path) and not self._is_wanted_test(path)

    def _is_wanted_test(self, new_path: str) -> bool:
        """A runner's config is none, nor is a module that would be imported in place of a library."""
        module = implied.module_of(new_path)
        shadows = module is not None and implied.shadows_library(module, [os.path.dirname(module)])
        return self._new_tests.match_file(new_path) and not _TOOLING.match_file(new_path.lower()) and not shadows

    def is_litter(self, path: str) -> bool:
        return _LITTER.match_file(path)


def _hooked(project: Project) -> set[str]:
    """The files that the user's hooks name, by a relative path or by a full one."""
    hooks = [command for command in (project.hooks.before, project.hooks.after) if command]
    words = [word for command in (*hooks, project.notify or "") for word in implied.words(command)]
    full = [path for word in words if os.path.isabs(path := os.path.expanduser(os.path.expandvars(word)))]
    folder = os.path.realpath(project.path) if full else ""
    return implied.named_paths(hooks) | {os.path.relpath(os.path.realpath(path), folder) for path in full}


def is_evaluation(path: str) -> bool:
    """Is it a test, or a test runner's config?"""
    return _EVALUATION.match_file(path.lower())


def is_outside(path: str) -> bool:
    return path.startswith("../")


def is_within(path: str, folders: Iterable[str]) -> bool:
    return any(path == folder or path.startswith(folder + "/") for folder in folders)


def _caseless(patterns: list[str]) -> GitIgnoreSpec:
    """For lower-cased paths: on macOS, a runner would load `Conftest.py` too."""
    return GitIgnoreSpec.from_lines(pattern.lower() for pattern in patterns)


_EVALUATION = _caseless(implied.TESTS + implied.RUNNER_CONFIG)
_TESTS, _TOOLING = _caseless(implied.TESTS), _caseless(implied.TOOLING)
_LITTER = GitIgnoreSpec.from_lines(implied.LITTER)
