"""Which program would get the words that are appended to a shell command."""

import os
from dataclasses import dataclass
from pathlib import Path

from autoresearchd.base.text import json_object
from autoresearchd.workspace.scope import command_words
from autoresearchd.workspace.toolchains.project_files import section

_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")


@dataclass(frozen=True)
class Receiver:
    words: list[str]  # Empty if nothing can be appended.
    separator: list[str]  # What has to come first.


def receiver_of(command: str, folder: Path) -> Receiver:
    """The last program in the command, or else in the script of package.json that it runs."""
    words = command_words.of_last_program(command)
    managers = [os.path.basename(word) for word in words if os.path.basename(word) in _PACKAGE_MANAGERS]
    manifest = folder / "package.json"
    if not managers or not manifest.is_file():
        return Receiver(words, [])

    scripts = section(json_object(manifest.read_text(errors="replace")), "scripts")
    for index, word in enumerate(words):
        if word in scripts:
            passed_on = words[index + 1 :]
            needs_separator = managers[0] == "npm" and "--" not in passed_on
            of_script = command_words.of_last_program(str(scripts[word]))
            return Receiver(of_script + [each for each in passed_on if each != "--"], ["--"] if needs_separator else [])
    return Receiver(words, [])
