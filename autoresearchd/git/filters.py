"""The user's clean and smudge filters, such as git-crypt's, as they must be run for a worktree of ours."""

import shlex
from pathlib import Path

from msgspec import Struct

from autoresearchd.git.command import Git

_KEYS = r"^filter\..*\.(clean|smudge|process)$"


class Filter(Struct, frozen=True):
    name: str
    action: str
    command: str


def configured(checkout: Path) -> list[Filter]:
    listing = Git(checkout).maybe("config", "-z", "--get-regexp", _KEYS) or ""
    filters = []
    for entry in listing.split("\0")[:-1]:
        key, _, command = entry.partition("\n")
        name, _, action = key.removeprefix("filter.").rpartition(".")
        filters.append(Filter(name, action, command))
    return filters


def run_in_checkout(filters: list[Filter], checkout: Path) -> tuple[str, ...]:
    """Build the options that make git start each filter in the user's checkout.

    Only there does it find what it keeps in `.git`, such as a key. And no agent has edited its script there.
    """
    options: list[str] = []
    for each in filters:
        folder = shlex.quote(str(checkout))
        if each.action != "process":
            folder = folder.replace("%", "%%")  # In the others, git fills in `%f`.
        command = each.command  # An empty one turns the filter off.
        if command:
            command = (
                f"cd {folder} || exit; unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_CONFIG_PARAMETERS; {command}"
            )
        options += ["-c", f"filter.{each.name}.{each.action}={command}"]
    return tuple(options)
