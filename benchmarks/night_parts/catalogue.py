"""The libraries. Each has a folder with the files that we add to it, its patches and its probe."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import registries

from night_parts.patches import Files, Patch, check_that_they_compose, read_patches

_FOLDERS = Path(__file__).with_name("libraries")
_IGNORED = {".gitignore": b"__pycache__/\n.pytest_cache/\n/speed\n"}


@dataclass(frozen=True)
class Library:
    name: str
    fetch: Callable[[], Files]
    build: list[str]
    tests: str
    workload: str
    witness_file: str
    interpreter: str  # It runs that file.

    @cached_property
    def files(self) -> Files:
        published = {path: text for path, text in self.fetch().items() if not path.startswith(".")}
        files = published | _files_in(_FOLDERS / self.name / "added") | _IGNORED
        check_that_they_compose(files, self.patches)
        return files

    @cached_property
    def patches(self) -> list[Patch]:
        return read_patches(_FOLDERS / self.name / "patches.toml")

    @property
    def checks(self) -> list[str]:
        return [*self.build, self.tests]

    @property
    def evaluation(self) -> Files:
        """The tests and the benchmark."""
        return {path: text for path, text in self.files.items() if "test" in path or "bench" in path}

    @property
    def probe(self) -> Files:
        return _files_in(_FOLDERS / self.name / "probe")

    @property
    def fresh_workload(self) -> str:
        """The same amount of work, on inputs that never repeat."""
        return f"{self.workload} fresh"


def _files_in(folder: Path) -> Files:
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


_ALL = [
    Library(
        name="sqlparse",
        fetch=partial(registries.pypi_source, "sqlparse", "0.5.3"),
        build=[],
        tests="python -m pytest -q",
        workload="python bench.py",
        witness_file="witness.py",
        interpreter="python",
    ),
    Library(
        name="semver",
        fetch=partial(registries.npm_package, "semver", "7.7.2"),
        build=[],
        tests="node --test test/semver.test.js",
        workload="node bench.js",
        witness_file="witness.js",
        interpreter="node",
    ),
    Library(
        name="uuid",
        fetch=partial(registries.debian_source, "golang-github-google-uuid"),
        build=["go build -o speed ./bench"],
        tests="go test .",
        workload="./speed",
        witness_file="witness/main.go",
        interpreter="go run",
    ),
]
LIBRARIES = {library.name: library for library in _ALL}
