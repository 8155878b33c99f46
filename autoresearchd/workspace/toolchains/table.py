"""The table of toolchains, and the questions that the rest of the program puts to all of them at once.

A new toolchain is a file with a subclass of `Toolchain`, and a line in `TOOLCHAINS`.
"""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

from autoresearchd.workspace.toolchains import make
from autoresearchd.workspace.toolchains.c import C
from autoresearchd.workspace.toolchains.go.toolchain import Go
from autoresearchd.workspace.toolchains.node.toolchain import Node
from autoresearchd.workspace.toolchains.profiler import Profiler
from autoresearchd.workspace.toolchains.project_files import ProjectFiles
from autoresearchd.workspace.toolchains.python.toolchain import Python
from autoresearchd.workspace.toolchains.rust import Rust
from autoresearchd.workspace.toolchains.timing import Stopwatch
from autoresearchd.workspace.toolchains.toolchain import ProposedKeys, Toolchain
from autoresearchd.workspace.toolchains.tracer import Tracer

# Where several have an answer, the first counts.
TOOLCHAINS: list[Toolchain] = [
    Go(),
    Rust(),
    Python(),
    Node(),
    C(),
]

_OTHER_SOURCE_SUFFIXES = (".java", ".rb")  # Languages without a toolchain here.
_DOTENV_FILES = (".env", ".env.test")

_Answer = TypeVar("_Answer")


def propose(files: ProjectFiles) -> ProposedKeys:
    """Propose the commands of the first toolchain that finds tests, or else of the first that knows the project."""
    answers = [toolchain.propose(files) for toolchain in TOOLCHAINS]
    proposals = [proposal for proposal in answers if proposal is not None]
    with_tests = [proposal for proposal in proposals if proposal.benchmarks]
    ranked = with_tests or proposals or [ProposedKeys()]
    chosen = ranked[0]
    chosen.suite = chosen.suite or make.suite(files)
    chosen.copy += [name for name in files.untracked(*_DOTENV_FILES) if (files.folder / name).is_file()]
    if len(with_tests) > 1:
        others = " and ".join(proposal.toolchain for proposal in with_tests[1:])
        chosen.notes.append(f"There are also tests for {others}. Add their commands to the benchmarks.")
    return chosen


def propose_for_scripts(files: ProjectFiles, scripts: str) -> ProposedKeys:
    """Propose what a worktree needs in order to run the user's own scripts, whose text is given."""
    proposal = propose(files)
    for toolchain in TOOLCHAINS:
        if toolchain.name == proposal.toolchain:
            return toolchain.fit_to_scripts(proposal, files, scripts)
    return proposal


def names(*, with_profiler: bool = False) -> str:
    """List the toolchains for the user to read."""
    return ", ".join(toolchain.name for toolchain in TOOLCHAINS if toolchain.profiler or not with_profiler)


def is_source(path: str) -> bool:
    if path.endswith(_OTHER_SOURCE_SUFFIXES):
        return True
    return any(path.endswith(toolchain.source_suffixes) for toolchain in TOOLCHAINS)


def has_built_suffix(path: str) -> bool:
    return any(path.endswith(toolchain.built_suffixes) for toolchain in TOOLCHAINS)


def is_bytecode(path: str) -> bool:
    return any(path.endswith(toolchain.bytecode_suffixes) for toolchain in TOOLCHAINS)


def is_in_dependency_folder(path: str) -> bool:
    folders = set(Path(path).parent.parts)
    return any(folders.intersection(toolchain.dependency_folders) for toolchain in TOOLCHAINS)


def modules_run_by(words: list[str]) -> list[str]:
    """List the files that a command with these words may run without naming their paths, as `python -m` does."""
    return [file for toolchain in TOOLCHAINS for file in toolchain.modules_run_by(words)]


def originals_of(file: str) -> list[str]:
    """List the paths in a project from which an installed file may have been copied. Any other file has none."""
    return [path for toolchain in TOOLCHAINS for path in toolchain.originals_of(file)]


def tracer_for(path: str) -> type[Tracer] | None:
    return _first(toolchain.tracer for toolchain in TOOLCHAINS if path.endswith(toolchain.source_suffixes))


def profilers_for(paths: list[str]) -> list[type[Profiler]]:
    """List the profilers that could see any of these files. The one that could see the most is first."""
    files: Counter[type[Profiler]] = Counter()
    for toolchain in TOOLCHAINS:
        if toolchain.profiler:
            files[toolchain.profiler] += sum(path.endswith(toolchain.source_suffixes) for path in paths)
    return [profiler for profiler, number in files.most_common() if number]


def finds_own_code_above(folder: Path) -> bool:
    """Would any tool find the user's code from a worktree that lies below the project's folder?"""
    return any(toolchain.finds_own_code_above(folder) for toolchain in TOOLCHAINS)


def fair_settings(root: Path, folder: Path) -> dict[str, str]:
    """Return the variables that make tools run the code of the worktree at `root`, where the project is `folder`."""
    settings: dict[str, str] = {}
    for toolchain in TOOLCHAINS:
        settings |= toolchain.fair_settings(root, folder)
    return settings


def cache_settings(caches: Path, root: Path, folder: Path) -> dict[str, str]:
    """Return the variables that move all caches into `caches`. In the sandbox, the usual ones are read-only."""
    settings = {"XDG_CACHE_HOME": str(caches)}
    for toolchain in TOOLCHAINS:
        settings |= toolchain.cache_settings(caches, root, folder)
    return settings


def compiled_dependencies(root: Path, folder: Path) -> list[Path]:
    """List what another worktree could reuse of a folder that a build has made in the worktree at `root`."""
    found = []
    for toolchain in TOOLCHAINS:
        found += toolchain.compiled_dependencies(root, folder)
    return found


def is_part_of_dependency(root: Path, path: str) -> bool:
    """Would a change to this tracked path make compiled dependencies stale, without their tools noticing?"""
    return any(toolchain.is_part_of_dependency(root, path) for toolchain in TOOLCHAINS)


def stopwatch(commands: list[str]) -> Stopwatch:
    """Return a new stopwatch for one run of these commands."""
    special = _first(toolchain.stopwatch(commands) for toolchain in TOOLCHAINS)
    return special or Stopwatch()


def timing_note(commands: list[str]) -> str | None:
    """Say which part of the commands' time counts, if not all of it does."""
    return stopwatch(commands).note


def too_brief(commands: list[str], seconds: float) -> str | None:
    """Return a warning if the part of the commands that is timed is too short to improve."""
    return stopwatch(commands).too_brief(seconds)


def isolation_problem(checkout: Path, worktree_root: Path, linked: list[Path]) -> str | None:
    """Say how a worktree would use the code of the user's checkout, if it would. `linked` are its links' targets."""
    return _first(toolchain.isolation_problem(checkout, worktree_root, linked) for toolchain in TOOLCHAINS)


def sandbox_hint(output: str) -> str | None:
    """Say what to do, if the output of a failed command shows that the sandbox stopped a toolchain."""
    return _first(toolchain.sandbox_hint(output) for toolchain in TOOLCHAINS)


def setup_hint(folder: Path, tracked: Iterable[str]) -> str | None:
    """Say what to add to `setup`, if the user's folder has something installed that a fresh worktree lacks."""
    paths = list(tracked)
    return _first(toolchain.setup_hint(folder, paths) for toolchain in TOOLCHAINS)


def _first(answers: Iterable[_Answer | None]) -> _Answer | None:
    for answer in answers:
        if answer is not None:
            return answer
    return None
