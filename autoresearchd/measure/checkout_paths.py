"""Finding a path by which a script reaches the code in the user's own checkout."""

import os
import re
from pathlib import Path

from autoresearchd.workspace.scope.path_rules import is_within

_FULL_PATH = re.compile(
    r"(?P<enters>\bcd\s+|-C\s*|PATH=\S*?)?"  # Then the checkout's own folder leads to its code too.
    r"""["']?(?<![\w.)}/])(?P<path>(?:~|\$HOME|\$\{HOME\})?/[\w./-]+)"""
)


def to_code(script: str, checkout: Path, sources: list[str]) -> str | None:
    """Return the first full path that leads to one of `sources`. One to data or to a tool there does no harm."""
    for match in _FULL_PATH.finditer(script):
        full = os.path.expanduser(os.path.expandvars(match["path"]))
        inside = os.path.relpath(os.path.realpath(full), os.path.realpath(checkout))
        is_entered = inside == "." and match["enters"]
        if sources and (is_entered or any(is_within(source, [inside]) for source in sources)):
            return match["path"]
    return None
