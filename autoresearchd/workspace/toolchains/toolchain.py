"""The base class of the toolchains."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from autoresearchd.config.choices import Suite
from autoresearchd.workspace.toolchains.profiler import Profiler
from autoresearchd.workspace.toolchains.project_files import ProjectFiles
from autoresearchd.workspace.toolchains.timing import Stopwatch
from autoresearchd.workspace.toolchains.tracer import Tracer


@dataclass(frozen=True)
class FoundSuite:
    """The benchmarks that a project already has."""

    tool: Suite  # AUTO if only a run can tell.
    command: str
    sources: list[str]


@dataclass
class ProposedKeys:
    """The keys of the config with which a project's tests run in a fresh worktree.

    Without tests there is no benchmark: nothing would stop a change that merely does less.
    """

    toolchain: str = ""  # Its name. Empty if none recognised the project.
    benchmarks: list[str] = field(default_factory=list)
    suite: FoundSuite | None = None
    setup: list[str] = field(default_factory=list)
    copy: list[str] = field(default_factory=list)
    link: list[str] = field(default_factory=list)
    scope: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # For the user to read.
    command_prefix: str = ""  # The variables that every command of the project must start with.


class Toolchain(ABC):
    """One language's tools. A subclass needs `name` and `propose`, and overrides the rest as it sees fit.

    A repository may mix languages, so every toolchain is asked about every project.
    """

    name: str
    source_suffixes: tuple[str, ...] = ()
    built_suffixes: tuple[str, ...] = ()  # Of what a build makes of the sources, and a profile then names.
    bytecode_suffixes: tuple[str, ...] = ()  # Of what merely running the code rewrites.
    dependency_folders: tuple[str, ...] = ()  # The names of those that hold other people's code, at any depth.
    tracer: type[Tracer] | None = None
    profiler: type[Profiler] | None = None

    # Patterns as in a .gitignore. A digest of the frozen files defines a segment, so a new pattern in `tests` or
    # `tooling` starts a new segment in each project that has such a file.
    tests: Sequence[str] = ()
    tooling: Sequence[str] = ()  # Test runners' config, package manifests and lock files.
    runner_config: Sequence[str] = ()  # The part of `tooling` that belongs to the tests, and not to what they measure.
    litter: Sequence[str] = ()  # What the tools leave behind.

    @abstractmethod
    def propose(self, files: ProjectFiles) -> ProposedKeys | None:
        """Propose commands for a project, or return None if it does not use this toolchain."""

    def fit_to_scripts(self, proposal: ProposedKeys, files: ProjectFiles, scripts: str) -> ProposedKeys:
        """Adapt a proposal to the user's own scripts, which were written to run in their checkout."""
        return proposal

    def modules_run_by(self, words: list[str]) -> list[str]:
        """List the files that a command with these words may run without naming their paths."""
        return []

    def originals_of(self, file: str) -> list[str]:
        """List the paths in a project from which an installed file may have been copied."""
        return []

    def finds_own_code_above(self, folder: Path) -> bool:
        """Would the tools find the user's code from a worktree that lies below the project's folder?"""
        return False

    def fair_settings(self, root: Path, folder: Path) -> dict[str, str]:
        """Return the variables that make the tools run a worktree's code, not answer from a cache or a neighbour."""
        return {}

    def cache_settings(self, caches: Path, root: Path, folder: Path) -> dict[str, str]:
        """Return the variables that move the tools' caches into `caches`."""
        return {}

    def compiled_dependencies(self, root: Path, folder: Path) -> list[Path]:
        """List what another worktree could reuse of an ignored folder. None of it may come from the project's code."""
        return []

    def is_part_of_dependency(self, root: Path, path: str) -> bool:
        """Could the tools overlook a change to this tracked path, and go on using what they compiled before?"""
        return False

    def stopwatch(self, commands: list[str]) -> Stopwatch | None:
        """Return a stopwatch for these commands, if their plain wall time would mislead."""
        return None

    def isolation_problem(self, checkout: Path, worktree_root: Path, linked: list[Path]) -> str | None:
        """Say how a worktree would use the code of the user's checkout, if it would."""
        return None

    def sandbox_hint(self, output: str) -> str | None:
        """Say what to do, if the output of a failed command shows that the sandbox stopped the tools."""
        return None

    def setup_hint(self, folder: Path, tracked: list[str]) -> str | None:
        """Say what to add to `setup`, if the user's folder has something installed that a fresh worktree lacks."""
        return None


def exists_up_to(root: Path, folder: Path, name: str) -> bool:
    """Is there a file of this name in `folder`, or above it as far as `root`?"""
    within_root = [each for each in (folder, *folder.parents) if each.is_relative_to(root)]
    return any((each / name).exists() for each in within_root)
