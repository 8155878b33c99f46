"""The paths that are frozen without the user saying so."""

import os
import re
import shlex
import sys
from collections.abc import Iterable
from itertools import pairwise

TESTS = """
    test/ tests/ __tests__/ spec/ testdata/ __snapshots__/ __mocks__/ __fixtures__/ benches/ e2e/
    test_*.py *_test.py *_tests.py test.py tests.py
    *_test.go
    *.test.* *.spec.* *.bench.* *.snap test.js test.mjs test.cjs test.ts test-*.js *_test.js *-test.js *_test.ts
    tests.rs *_test.rs *_tests.rs
""".split()

RUNNER_CONFIG = ["conftest.py", "pytest.ini", "jest.config.*", "vitest.config.*"]

# Test runners' config, package manifests, lock files, and files that change how git checks others out.
TOOLING = """
    conftest.py pytest.ini .pytest.ini pytest.toml .pytest.toml tox.ini tox.toml noxfile.py .coveragerc*
    pyproject.toml setup.cfg setup.py requirements*.txt constraints*.txt Pipfile Pipfile.lock pylock*.toml
    poetry.lock pdm.lock uv.lock uv.toml .python-version sitecustomize.py usercustomize.py sitecustomize/ *.pth
    *.dist-info/ *.egg-info/
    go.mod go.sum go.work go.work.sum
    package.json package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml pnpm-workspace.yaml bun.lock bun.lockb
    bunfig.toml deno.json deno.jsonc deno.lock .npmrc .yarnrc .yarnrc.yml .pnpmfile.cjs
    turbo.json turbo.jsonc nx.json project.json .nxignore lerna.json
    jest.config.* jest.setup.* vitest.config.* vitest.setup.* vitest.workspace.* vite.config.* setupTests.*
    .mocharc .mocharc.* karma.conf.* playwright.config.* cypress.config.* ava.config.* .taprc .nycrc* .c8rc*
    babel.config.* .babelrc .babelrc.* tsconfig*.json node_modules/
    Cargo.toml Cargo.lock build.rs .cargo/ rust-toolchain rust-toolchain.toml nextest.toml
    .auto/ .gitattributes .gitmodules .lfsconfig
""".split()

# What Claude Code reads as instructions. In its own folder, nothing else is versioned or judged.
CLAUDE_FOLDERS = ("skills", "agents", "commands", "rules")
CLAUDE_CONFIG = ("CLAUDE.md", *CLAUDE_FOLDERS)

# Frozen when the project is Claude Code's own folder.
OURS = ["/autoresearch.yaml", "/autoresearch/", "/skills/autoresearch/", "/settings*.json", "/.credentials.json"]
OURS += ["/hooks/"]  # They run outside any sandbox.
OURS += [".gitignore"]  # It is what keeps the login out of the repository.

# What tools leave behind. It is never part of a change, even where no ignore rule covers it.
LITTER = """
    __pycache__/ *.pyc .pytest_cache/ .mypy_cache/ .ruff_cache/ .hypothesis/ .coverage .DS_Store .venv/ .worktrees/
    .turbo/ **/.nx/cache/ **/.nx/workspace-data/
""".split()

_RECIPES = {
    "make": ["GNUmakefile", "makefile", "Makefile"],
    "gmake": ["GNUmakefile", "makefile", "Makefile"],
    "just": ["justfile", "Justfile", ".justfile"],
}
_RUNNERS = {"pytest", "_pytest", "py", "pluggy", "coverage", "hypothesis"}
_RUNNERS |= {"iniconfig", "packaging", "pygments", "exceptiongroup", "tomli", "colorama"}  # What pytest imports.


def words(command: str) -> list[str]:
    """The words of a shell command, those of a quoted inner command and of `--flag=value` included."""
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    try:
        outer = list(lexer)
    except ValueError:
        outer = command.split()
    found = []
    for word in outer:
        found.append(word)
        if word != command and len(word.split()) > 1:
            found += words(word)
        elif "=" in word:
            found.append(word.split("=", 1)[1])
    return found


def named_paths(commands: Iterable[str]) -> set[str]:
    """Every relative path that a command's words could name. Only those that are tracked files count."""
    return {path for command in commands for path in _in_folders(command, _file_words(words(command)))}


def recipe_paths(commands: Iterable[str]) -> set[str]:
    """The files that `make` or `just` would read. They count if new too: a GNUmakefile overrides a Makefile."""
    found: set[str] = set()
    for command in commands:
        names = [name for word in words(command) for name in _RECIPES.get(os.path.basename(word), [])]
        found |= _in_folders(command, names)
    return found


def make_targets(makefile: str) -> set[str]:
    """Make takes a target for done if a file has its name."""
    return {name for names in re.findall(r"(?m)^(\w[\w./ -]*):(?!:?=)", makefile) for name in names.split()}


def module_paths(commands: Iterable[str]) -> set[str]:
    """The files that a `-m` could run."""
    return {path for command in commands for path in _in_folders(command, _modules(words(command)))}


def module_of(path: str) -> str | None:
    """The path of the plain Python module that this file would be imported as."""
    stem = re.fullmatch(r"(.+?)(?:/__init__)?\.(?:py|pyc|(?:[\w-]+\.)?(?:so|pyd))", path)
    return stem[1] + ".py" if stem else None


def shadows_library(module: str, folders: Iterable[str]) -> bool:
    """Would Python, run from one of `folders`, import this module in place of the standard library or the runner?"""
    folder, name = os.path.split(module.removesuffix(".py"))
    return folder in folders and (name in sys.stdlib_module_names or name in _RUNNERS)


def _file_words(command: list[str]) -> list[str]:
    return [re.sub(r"^\$(?:PWD|\{PWD\})/", "", word.split("::")[0]) for word in command] + _modules(command)


def _modules(command: list[str]) -> list[str]:
    names = [word for flag, word in pairwise(command) if flag == "-m"]
    names += [word[2:] for word in command if re.fullmatch(r"-m[\w.]+", word)]
    return [name.replace(".", "/") + suffix for name in names for suffix in (".py", "/__main__.py")]


def _in_folders(command: str, names: list[str]) -> set[str]:
    folders = [""]
    for flag, word in pairwise(words(command)):
        if flag in ("cd", "pushd", "-C", "--directory"):
            folders += [word, os.path.join(folders[-1], word)]
    joined = {os.path.normpath(os.path.join(folder, name)) for folder in folders for name in names if name}
    return {path for path in joined if not os.path.isabs(path)}
