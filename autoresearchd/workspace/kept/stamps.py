"""Telling cheaply whether files, or the things that a build depends on, have changed."""

import hashlib
import os
from pathlib import Path

from autoresearchd.base import environment, files, tree
from autoresearchd.config.schema import Project
from autoresearchd.workspace import links

_OF_THE_SHELL = {"_", "OLDPWD", "PWD", "SHLVL"}  # These differ from one call to the next, and mean nothing to a build.


def digest(*values: object) -> str:
    return hashlib.sha256(ascii(values).encode()).hexdigest()


def of_tree(path: Path) -> str:
    """Changes whenever anything at or below a path is written, added or removed. No program can set a ctime back."""
    return digest(sorted((name, status.st_ctime_ns, status.st_size) for name, status in tree.walk(path)))


def of_untracked(project: Project, checkout: Path) -> str:
    """Changes with the files that `copy` and `link` bring in."""
    copied = [of_tree((checkout / path).resolve()) for path in project.copy]
    linked = links.stamps([checkout / path for path in project.link])
    return digest(project.copy, copied, project.link, sorted(linked.items()))


def of_tools() -> str:
    """Changes with the environment, and when a program on PATH is installed, replaced or removed."""
    variables = environment.without_keys(os.environ)
    lasting = sorted(item for item in variables.items() if item[0] not in _OF_THE_SHELL)
    folders = [files.stamp(Path(folder)) for folder in os.get_exec_path() if os.path.isabs(folder)]
    return digest(lasting, folders)
