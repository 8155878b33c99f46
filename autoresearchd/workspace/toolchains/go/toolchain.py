"""Go modules."""

import os
import re
import shlex
import shutil
import subprocess
from functools import cache
from pathlib import Path

from autoresearchd.base import system
from autoresearchd.config.choices import Suite
from autoresearchd.workspace.toolchains.go.profiler import GoProfiler
from autoresearchd.workspace.toolchains.go.tracer import GoTracer
from autoresearchd.workspace.toolchains.project_files import ProjectFiles
from autoresearchd.workspace.toolchains.timing import Stopwatch
from autoresearchd.workspace.toolchains.toolchain import FoundSuite, ProposedKeys, Toolchain, exists_up_to

# Each may have variables before it and arguments after it, but no other command beside it.
_TEST_COMMAND = re.compile(r"(?:\w+=\S+\s+)*(?:\S*/)?go\s+test(?:\s[^;&|\n]*)?")
_COMPILE_COMMAND = re.compile(r"(?:\w+=\S+\s+)*(?:\S*/)?go\s+(?:build|vet)(?:\s[^;&|\n]*)?")

_PACKAGE_PASSED = re.compile(r"ok\s+\S+\s+(?P<seconds>[0-9]+\.[0-9]+)s(?:\s.*)?")
_MODULE_CACHE_READ_ONLY = re.compile(rf"(?:module cache|/pkg/mod|/cache/download/).*{system.THIS.refused_write}")
_IGNORED_BY_GO = re.compile(r"(^|/)([_.]|testdata/)")
_BRIEF_SECONDS = 0.1  # Go reports whole milliseconds, and a test program takes a few to start.


class Go(Toolchain):
    name = "Go"
    source_suffixes = (".go",)
    dependency_folders = ("vendor",)
    tracer = GoTracer
    profiler = GoProfiler
    tests = ("*_test.go", "testdata/")
    tooling = ("go.mod", "go.sum", "go.work", "go.work.sum")

    def propose(self, files: ProjectFiles) -> ProposedKeys | None:
        if not files.has("go.mod"):
            return None
        proposal = ProposedKeys(self.name)
        if files.matching(r"_test\.go$"):
            proposal.benchmarks.append("go test ./...")
        if sources := files.containing(r"^func Benchmark.*\*testing\.B", among=r"_test\.go$"):
            proposal.suite = _suite(files, sources)
        return proposal

    def fair_settings(self, root: Path, folder: Path) -> dict[str, str]:
        if not shutil.which("go"):
            return {}
        # `go test` replays cached results unless it is given a count.
        # Stamping the version would ask the user's checkout.
        settings = {"GOFLAGS": f"{_users_flags()} -count=1 -buildvcs=false".strip()}
        # Go looks upward for a go.work, so it would find the one in the user's checkout and build their modules.
        has_workspace_above = any((parent / "go.work").exists() for parent in root.parents)
        if has_workspace_above and not exists_up_to(root, folder, "go.work"):
            settings["GOWORK"] = "off"
        return settings

    def cache_settings(self, caches: Path, root: Path, folder: Path) -> dict[str, str]:
        return {"GOCACHE": str(caches / "go-build")}

    def stopwatch(self, commands: list[str]) -> Stopwatch | None:
        if any(_TEST_COMMAND.fullmatch(command) for command in commands):
            return _GoTestStopwatch()
        return None

    def sandbox_hint(self, output: str) -> str | None:
        if _MODULE_CACHE_READ_ONLY.search(output):
            return "The sandbox cannot add to Go's module cache. Run `go mod download` in your checkout."
        return None


class _GoTestStopwatch(Stopwatch):
    """Counts the time that `go test` reports for its tests instead of its own. `go build` and `go vet` count nothing.

    `go test` links every test program anew, which can take far longer than the tests.
    """

    note = "Of Go's commands, only the time that the tests run counts: compiling and linking do not."

    def __init__(self) -> None:
        super().__init__()
        self._reported: float | None = None  # The sum over the packages of the running command.

    def feed(self, line: str) -> None:
        if passed := _PACKAGE_PASSED.fullmatch(line):
            self._reported = (self._reported or 0.0) + float(passed["seconds"])

    def stop(self, command: str, seconds: float) -> None:
        if _TEST_COMMAND.fullmatch(command) and self._reported is not None:
            self.seconds += self._reported
        elif not _COMPILE_COMMAND.fullmatch(command):
            self.seconds += seconds
        self._reported = None

    def too_brief(self, seconds: float) -> str | None:
        if seconds >= _BRIEF_SECONDS:
            return None
        return (
            f"The tests take only {seconds * 1000:.0f} ms, and compiling is not timed, so experiments have little to "
            "gain. Add a test that does real work, or set `metric` to a benchmark's figure."
        )


def _suite(files: ProjectFiles, sources: list[str]) -> FoundSuite | None:
    """Only the packages with benchmarks are named, as Go would link a program for every other too."""
    other_modules = [path.removesuffix("go.mod") for path in files.matching(r"/go\.mod$")]
    left_out = (*other_modules, "vendor/")
    own = [path for path in sources if not path.startswith(left_out) and not _IGNORED_BY_GO.search(path)]
    if not own:
        return None
    packages = sorted({f"./{os.path.dirname(path)}".rstrip("/") for path in own})
    return FoundSuite(Suite.GO, f"go test -run '^$' -bench . {shlex.join(packages)}", own)


@cache
def _users_flags() -> str:
    """Return the user's own GOFLAGS, which may come from `go env -w`."""
    if "GOFLAGS" in os.environ:
        return os.environ["GOFLAGS"]
    result = subprocess.run(["go", "env", "GOFLAGS"], cwd="/", capture_output=True, text=True, check=False)
    return result.stdout.strip()
