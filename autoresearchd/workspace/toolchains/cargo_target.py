"""Finding the compiled dependencies in Cargo's build folder.

Cargo compiles in units. Each has a folder `.fingerprint/PACKAGE-HASH`, and that hash is in the names of all its files.
"""

import os
import re
import tomllib
from pathlib import Path

from autoresearchd.base import tree

_UNIT = re.compile(r"(?P<package>.+)-(?P<hash>[0-9a-f]{16})(\..*)?")
_FOLDERS_OF_UNITS = (".fingerprint", "build", "deps")


def compiled_dependencies(root: Path, target: Path) -> list[Path]:
    """List the files and folders of packages from a registry or from git. None is of the project's own crates."""
    fingerprints = [*target.glob("*/.fingerprint"), *target.glob("*/*/.fingerprint")]  # The latter under `--target`.
    if not fingerprints:
        return []
    packages = _foreign_packages(root, target)
    found = []
    for folder in fingerprints:
        found += _files_of(packages, profile=folder.parent)
    return found


def _foreign_packages(root: Path, target: Path) -> set[str]:
    """In Cargo.lock, a package that is taken from a path has no source."""
    locks = [folder / "Cargo.lock" for folder in target.parents if folder.is_relative_to(root)]
    try:
        nearest = next(lock for lock in locks if lock.is_file())
        packages = tomllib.loads(nearest.read_text())["package"]
        own = {package["name"] for package in packages if "source" not in package}
        return {package["name"] for package in packages} - own
    except (StopIteration, OSError, ValueError, KeyError, TypeError):
        return set()


def _files_of(packages: set[str], profile: Path) -> list[Path]:
    movable = packages - _bound_to_their_place(profile)
    units = _units(profile / ".fingerprint").values()
    hashes = {unit["hash"] for unit in units if unit["package"] in movable}
    found = []
    for name in _FOLDERS_OF_UNITS:
        found += [path for path, unit in _units(profile / name).items() if unit["hash"] in hashes]
    return found


def _bound_to_their_place(profile: Path) -> set[str]:
    """Name the packages whose build scripts made a program or a shared library, which is later found by its path."""
    bound = set()
    for folder, unit in _units(profile / "build").items():
        if any(file.is_file() and os.access(file, os.X_OK) for file in tree.files(folder / "out")):
            bound.add(unit["package"])
    return bound


def _units(folder: Path) -> dict[Path, re.Match[str]]:
    names = {path: _UNIT.fullmatch(path.name) for path in folder.glob("*")}
    return {path: unit for path, unit in names.items() if unit}
