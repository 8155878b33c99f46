"""The rules of a Makefile, which a project in any language may have."""

import re

from autoresearchd.config.choices import Suite
from autoresearchd.workspace.toolchains.project_files import ProjectFiles
from autoresearchd.workspace.toolchains.toolchain import FoundSuite

MAKEFILES = ("GNUmakefile", "makefile", "Makefile")


def command_for(files: ProjectFiles, targets: str) -> str | None:
    """The command that makes the first target that matches a regular expression."""
    makefile = next(filter(files.has, MAKEFILES), "")
    rule = re.search(rf"^({targets})(?: [\w -]*)?:(?!:?=)", files.text(makefile), re.MULTILINE)
    return f"make {rule[1]}" if rule else None


def suite(files: ProjectFiles) -> FoundSuite | None:
    """Find a Makefile's target that runs benchmarks.

    Only a phony target counts. Any other builds a program of that name, and does not run it.
    """
    makefile = next(filter(files.has, MAKEFILES), "")
    phony = " ".join(re.findall(r"^\.PHONY\s*:(.*)", files.text(makefile).replace("\\\n", " "), re.MULTILINE))
    targets = [name for name in phony.split() if re.fullmatch("(run[-_])?bench(marks?)?", name)]
    if targets and (command := command_for(files, "|".join(targets))):
        return FoundSuite(Suite.AUTO, command, files.matching(r"(^|[/_-])bench[^/]*\.\w+$"))
    return None
