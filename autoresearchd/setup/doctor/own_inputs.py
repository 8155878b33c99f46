"""Finding the source files that a benchmark seems to take as its input. An agent could win by shrinking those."""

import os
import posixpath
import re

from autoresearchd.git.repository import Repository
from autoresearchd.workspace.scope.survey import Survey
from autoresearchd.workspace.scope.wrappers import is_named_for_scoring
from autoresearchd.workspace.toolchains import table as toolchains

_READS_A_FILE = re.compile(r"open|read|Path\(|glob|include_str|include_bytes|go:embed", re.IGNORECASE)
_FILE_NAME = re.compile(r"""[\w*.-]+\.\w+(?=["'`]|$)""")


def find_inputs(repository: Repository, files: Survey, commit: str) -> list[str]:
    """Find the editable source files that a benchmark takes as its input.

    Only the text of the benchmark's files is searched, so a path that is built at run time is missed.
    """
    entries = repository.entries(commit)
    editable = set(filter(toolchains.is_source, files.editable))
    readers = [path for path in entries if path not in editable and _may_be_benchmark(path, files)]
    names = set()
    for reader in readers:
        for line in os.fsdecode(repository.content(entries[reader].object)).splitlines():
            if _READS_A_FILE.search(line):
                names.update(_FILE_NAME.findall(line))
    return sorted(path for path in editable if _is_among(path, names))


def _may_be_benchmark(path: str, files: Survey) -> bool:
    is_benchmark = "bench" in path.lower() and is_named_for_scoring(path)
    return toolchains.is_source(path) and (is_benchmark or path in files.pinned)


def _is_among(path: str, names: set[str]) -> bool:
    name = posixpath.basename(path)
    return name in names or f"*{posixpath.splitext(name)[1]}" in names
