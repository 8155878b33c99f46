"""Which files to freeze for a suite that `init` has found: its sources, and the inputs that they name."""

import posixpath
import re
from pathlib import PurePosixPath

from pathspec import GitIgnoreSpec

from autoresearchd.workspace.toolchains import table as toolchains
from autoresearchd.workspace.toolchains.project_files import ProjectFiles

_SUITE_FOLDERS = ("bench", "benches", "benchmark", "benchmarks", "perf")
_QUOTED = re.compile(r"""["'`]([\w./*-]+)["'`]""")
_SPECIAL_IN_PATTERN = re.compile(r"[*?\[\]\\!#]")


def to_freeze(files: ProjectFiles, sources: list[str]) -> list[str]:
    """Patterns for the config. What is frozen anyway, as tests are, is left out."""
    names: set[str] = set()
    for source in sources:
        names.update(posixpath.basename(quoted.rstrip("/")) for quoted in _QUOTED.findall(files.text(source)))
    inputs = [path for path in files.tracked if not toolchains.is_source(path) and _is_named(path, names)]

    implied: list[str] = []
    for toolchain in toolchains.TOOLCHAINS:
        implied += [*toolchain.tests, *toolchain.tooling]
    frozen_anyway = GitIgnoreSpec.from_lines(implied)
    patterns = {_pattern(path) for path in sources + inputs if not frozen_anyway.match_file(path)}
    patterns.update(folder for source in sources if (folder := _suite_folder(source)))
    return sorted(patterns)


def _is_named(path: str, names: set[str]) -> bool:
    file = PurePosixPath(path)
    if file.name in names:
        return True
    is_in_named_folder = bool(file.parent.name) and file.parent.name in names
    return is_in_named_folder or (bool(file.suffix) and f"*{file.suffix}" in names)


def _pattern(path: str) -> str:
    return _suite_folder(path) or "/" + _SPECIAL_IN_PATTERN.sub(r"\\\g<0>", path)


def _suite_folder(path: str) -> str | None:
    """The folder of benchmarks that holds a file. Helpers and data beside the sources belong to the suite too."""
    for folder in reversed(PurePosixPath(path).parents):
        if folder.name in _SUITE_FOLDERS:
            return f"/{folder}/"
    return None
