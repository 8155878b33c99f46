"""The files that are frozen, or left out of a change, without the user saying so. Patterns are as in a .gitignore.

Each list starts with what belongs to no one language. The toolchains add theirs.
"""

from autoresearchd.workspace.toolchains.table import TOOLCHAINS

TESTS = ["test/", "tests/", "spec/", "e2e/"]

# Test runners' config, package manifests, lock files, and files that change how git checks others out.
TOOLING = [".auto/", ".gitattributes", ".gitmodules", ".lfsconfig"]

# The part of TOOLING that belongs to the tests, and not to what they measure.
RUNNER_CONFIG: list[str] = []

# What tools leave behind. It is never part of a change, even where no ignore rule covers it.
LITTER = [".DS_Store", ".worktrees/"]

for _toolchain in TOOLCHAINS:
    TESTS += _toolchain.tests
    TOOLING += _toolchain.tooling
    RUNNER_CONFIG += _toolchain.runner_config
    LITTER += _toolchain.litter
