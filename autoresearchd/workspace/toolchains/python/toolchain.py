"""Python projects, and the ways in which a new module can take the place of another."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from pathlib import Path

from autoresearchd.config.choices import Suite
from autoresearchd.workspace.toolchains.project_files import ProjectFiles, section
from autoresearchd.workspace.toolchains.python.profiler import PythonProfiler
from autoresearchd.workspace.toolchains.python.tracer import PythonTracer
from autoresearchd.workspace.toolchains.toolchain import FoundSuite, ProposedKeys, Toolchain

_TEST_FILE = r"(^|/)(test_[^/]*|[^/]*_test|tests)\.py$"
_PROJECT_FILE = r"^(pyproject\.toml|setup\.cfg|requirements\.txt|[^/]*\.py)$"
_REQUIREMENTS_FILE = r"^requirements([-_](dev|tests?))?\.txt$"
_IMPORTABLE_FILE = re.compile(r"(?P<module>.+?)(?:/__init__)?\.(?:py|pyc|(?:[\w-]+\.)?(?:so|pyd))")
_CALLS_FIXTURE = r"benchmark(\.pedantic|\.weave)?\(|@benchmark"
_TAKES_FIXTURE = re.compile(r"def test\w*\([^)]*\bbenchmark\b")
_JOINED_MODULE_FLAG = re.compile(r"-m[\w.]+")
_INSTALLED = re.compile(r"/(?:site|dist)-packages/(.*)")
_UV_COMMAND = re.compile(r"\buv (run|sync)\b")

_TEST_RUNNERS = {"pytest", "_pytest", "py", "pluggy", "coverage", "hypothesis"}
_IMPORTED_BY_PYTEST = {"iniconfig", "packaging", "pygments", "exceptiongroup", "tomli", "colorama"}
_LIBRARIES = sys.stdlib_module_names | _TEST_RUNNERS | _IMPORTED_BY_PYTEST

_PROBE_SECONDS = 60
_MOST_TESTS_READ = 20
_INSTALLS_ANEW = "Each worktree installs the dependencies anew. A .venv in your checkout would be quicker."


class Python(Toolchain):
    name = "Python"
    source_suffixes = (".py",)
    bytecode_suffixes = (".pyc",)
    dependency_folders = ("venv", ".venv")
    tracer = PythonTracer
    profiler = PythonProfiler
    tests = ("test_*.py", "*_test.py", "*_tests.py", "test.py", "tests.py")
    tooling = """
        conftest.py pytest.ini .pytest.ini pytest.toml .pytest.toml tox.ini tox.toml noxfile.py .coveragerc*
        pyproject.toml setup.cfg setup.py requirements*.txt constraints*.txt Pipfile Pipfile.lock pylock*.toml
        poetry.lock pdm.lock uv.lock uv.toml .python-version sitecustomize.py usercustomize.py sitecustomize/ *.pth
        *.dist-info/ *.egg-info/
    """.split()
    runner_config = ("conftest.py", "pytest.ini")
    litter = "__pycache__/ *.pyc .pytest_cache/ .mypy_cache/ .ruff_cache/ .hypothesis/ .coverage .venv/".split()

    def propose(self, files: ProjectFiles) -> ProposedKeys | None:
        tests = files.matching(_TEST_FILE)
        if not tests and not files.matching(_PROJECT_FILE):
            return None
        proposal = ProposedKeys(self.name, copy=_generated_version_files(files))
        # An editable install points at the user's checkout. PYTHONPATH comes before it, in child processes too.
        if _has_src_layout(files):
            proposal.scope.append("src/")
            proposal.command_prefix = "PYTHONPATH=$PWD/src "
        else:
            proposal.command_prefix = "PYTHONPATH=$PWD "
        suite = _suite(files)
        needs_pytest = any("TestCase" not in files.text(path) for path in tests[:_MOST_TESTS_READ])
        python = _provide_interpreter(proposal, files, [suite.tool] if suite else [], needs_pytest=needs_pytest)
        run_python = proposal.command_prefix + python.command
        if suite and not python.has(suite.tool):
            proposal.notes.append(f"It has benchmarks for {suite.tool}. To measure with them, install that first.")
        elif suite:
            proposal.suite = replace(suite, command=f"{run_python} {suite.command}")
        if not tests:
            return proposal
        runner = "pytest -q"
        if proposal.suite and proposal.suite.tool == Suite.PYTEST_BENCHMARK:
            runner += " --benchmark-disable"  # Each benchmark then runs once, as a test.
        elif not needs_pytest and not python.has("pytest"):
            runner = _unittest_runner(files, tests[0])
        proposal.benchmarks.append(f"{run_python} -m {runner}")
        return proposal

    def modules_run_by(self, words: list[str]) -> list[str]:
        modules = [word for flag, word in pairwise(words) if flag == "-m"]
        modules += [word.removeprefix("-m") for word in words if _JOINED_MODULE_FLAG.fullmatch(word)]
        files = []
        for module in modules:
            stem = module.replace(".", "/")
            files += [f"{stem}.py", f"{stem}/__main__.py"]
        return files

    def originals_of(self, file: str) -> list[str]:
        # `pip install .` runs a copy of the project's package.
        installed = _INSTALLED.search(file)
        if not installed:
            return []
        return [path for path in (installed[1], f"src/{installed[1]}") if "/" in path]

    def fit_to_scripts(self, proposal: ProposedKeys, files: ProjectFiles, scripts: str) -> ProposedKeys:
        if _UV_COMMAND.search(scripts):
            # Through a link, uv would point the user's own environment at a worktree.
            copy = proposal.copy + files.untracked("uv.lock")
            return replace(proposal, link=[], copy=copy, setup=["uv sync"], command_prefix="")
        if ".venv" not in scripts:
            proposal = replace(proposal, setup=[])  # The scripts would not use the environment that it makes.
        if proposal.link:
            activation = f'PATH="$PWD/{proposal.link[0]}/bin:$PATH" '  # The daemon activates no environment.
            proposal = replace(proposal, command_prefix=proposal.command_prefix + activation)
        return proposal

    def cache_settings(self, caches: Path, root: Path, folder: Path) -> dict[str, str]:
        return {"UV_CACHE_DIR": str(caches / "uv"), "PIP_CACHE_DIR": str(caches / "pip")}


def module_of(path: str) -> str | None:
    """Return the path of the plain module that a file would be imported as: `x.py` for `x/__init__.py` or `x.so`."""
    if found := _IMPORTABLE_FILE.fullmatch(path):
        return found["module"] + ".py"
    return None


def shadows_library(module: str, folders: Iterable[str]) -> bool:
    """Would Python, run from one of `folders`, import this module in place of the standard library or the runner?"""
    folder, name = os.path.split(module.removesuffix(".py"))
    return folder in folders and name in _LIBRARIES


def _suite(files: ProjectFiles) -> FoundSuite | None:
    """Its command lacks the interpreter."""
    users_of_fixture = files.containing(_CALLS_FIXTURE, among=r"\.py$")
    if sources := [path for path in users_of_fixture if _TAKES_FIXTURE.search(files.text(path))]:
        command = f"-m pytest -q --benchmark-only --benchmark-enable {shlex.join(_to_collect(sources))}"
        return FoundSuite(Suite.PYTEST_BENCHMARK, command, sources)
    if scripts := files.containing(r"pyperf\.Runner\(", among=r"\.py$"):
        return FoundSuite(Suite.PYPERF, shlex.quote(scripts[0]), scripts)
    return None


def _to_collect(sources: list[str]) -> list[str]:
    """Name a folder instead of its files, where pytest would find those by itself."""
    places = set()
    for path in sources:
        folder, name = os.path.split(path)
        places.add(folder if folder and name.startswith("test_") else path)
    return sorted(places)


def _has_src_layout(files: ProjectFiles) -> bool:
    return bool(files.matching(r"^src/.*\.py$")) and not files.has("src/__init__.py")


def _generated_version_files(files: ProjectFiles) -> list[str]:
    found = [*files.folder.glob("[!.]*/_version.py"), *files.folder.glob("src/*/_version.py")]
    relative = [str(path.relative_to(files.folder)) for path in found]
    return files.untracked(*relative)


@dataclass(frozen=True)
class _Interpreter:
    command: str
    has: Callable[[str], bool]  # Whether a package is installed for it.


def _provide_interpreter(
    proposal: ProposedKeys, files: ProjectFiles, tools: list[str], *, needs_pytest: bool
) -> _Interpreter:
    """Choose the Python that runs in a worktree, and add to the proposal whatever puts it there, and `tools` too."""
    for name in files.untracked(".venv", "venv", "env"):
        python = files.folder / name / "bin" / "python"
        if python.exists():
            proposal.link.append(name)
            return _Interpreter(f"{name}/bin/python", partial(_has_package, python))
    if outside := _outside_interpreter(files):
        return outside
    if files.has("uv.lock") and shutil.which("uv"):
        proposal.setup.append("uv sync --frozen --quiet")
        return _Interpreter(".venv/bin/python", lambda package: f'name = "{package}"' in files.text("uv.lock"))
    requirements = _pip_arguments(files)
    system = _Interpreter("python3", partial(_has_package, "python3"))
    needed = ["pytest", *tools] if needs_pytest else tools
    if not requirements and all(map(system.has, needed)):
        return system
    proposal.setup.append("python3 -m venv .venv")
    proposal.setup.append(f".venv/bin/pip install --quiet {shlex.join([*requirements, 'pytest', *tools])}")
    proposal.notes.append(_INSTALLS_ANEW)
    return _Interpreter(".venv/bin/python", lambda _package: True)


def _outside_interpreter(files: ProjectFiles) -> _Interpreter | None:
    """Find the environment at the top of the repository, or else the one that the user has activated."""
    for environment in (files.root / ".venv", os.environ.get("VIRTUAL_ENV"), os.environ.get("CONDA_PREFIX")):
        if not environment:
            continue
        python = Path(environment, "bin", "python")  # In full, since the daemon activates nothing.
        if python.exists():
            return _Interpreter(shlex.quote(str(python)), partial(_has_package, python))
    return None


def _has_package(python: Path | str, package: str) -> bool:
    module = package.replace("-", "_")
    command = [str(python), "-c", f"import importlib.util as u; raise SystemExit(not u.find_spec({module!r}))"]
    try:
        probe = subprocess.run(command, cwd="/", input=b"", capture_output=True, timeout=_PROBE_SECONDS, check=False)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return probe.returncode == 0


def _pip_arguments(files: ProjectFiles) -> list[str]:
    """Return the arguments with which pip installs the project's dependencies. Empty if it has none."""
    arguments = []
    for path in files.matching(_REQUIREMENTS_FILE):
        arguments += ["-r", path]
    if extra := _test_extra(files):
        arguments += ["-e", f".[{extra}]"]
    elif _declares_dependencies(files):
        arguments += ["-e", "."]
    return arguments


def _test_extra(files: ProjectFiles) -> str | None:
    project = section(files.toml("pyproject.toml"), "project")
    for name in ("test", "tests", "dev"):
        if name in section(project, "optional-dependencies"):
            return name
    return None


def _declares_dependencies(files: ProjectFiles) -> bool:
    manifest = files.toml("pyproject.toml")
    if section(manifest, "project").get("dependencies") or "poetry" in section(manifest, "tool"):
        return True
    return "install_requires" in files.text("setup.py") + files.text("setup.cfg")


def _unittest_runner(files: ProjectFiles, test: str) -> str:
    """Return the module and arguments with which unittest finds this test file."""
    if "/" not in test:
        return "unittest"
    folder = test.partition("/")[0]
    if files.has(f"{folder}/__init__.py"):
        return "unittest"
    return f"unittest discover -s {shlex.quote(folder)}"  # Discovery does not enter a folder that is not a package.
