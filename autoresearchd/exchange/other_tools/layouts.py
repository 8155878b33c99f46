"""Where other autoresearch tools keep their files in a project."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from autoresearchd.base import paths
from autoresearchd.base.errors import Failure
from autoresearchd.base.text import json_object, one_line

FOLDER = ".auto"
FLAT_NAMES = {  # The older name of each file in that folder.
    "measure.sh": "autoresearch.sh",
    "checks.sh": "autoresearch.checks.sh",
    "prompt.md": "autoresearch.md",
    "ideas.md": "autoresearch.ideas.md",
    "config.json": "autoresearch.config.json",
    "log.jsonl": "autoresearch.jsonl",
    "hooks/before.sh": "autoresearch.hooks/before.sh",
    "hooks/after.sh": "autoresearch.hooks/after.sh",
}

_MOST_MEGABYTES = 64


@dataclass(frozen=True)
class Theirs:
    folder: Path  # Where commands run.
    home: Path  # Where the tool was started. Only `workingDir` makes the two differ.
    max_iterations: int | None = None

    def find(self, name: str) -> Path | None:
        return _find(self.folder, name) or _find(self.home, name)

    @property
    def logs(self) -> list[Path]:
        tables = [file for file in sorted(self.folder.glob("*results.tsv")) if file.is_file()]
        return [log, *tables] if (log := self.find("log.jsonl")) else tables


def locate(folder: Path) -> Theirs:
    if not (file := _find(folder, "config.json")):
        return Theirs(folder, folder)
    text, shown = read(file), paths.shorten(file)
    settings = json_object(text)
    if not settings and "".join(text.split()) not in ("", "{}"):
        raise Failure(f"{shown} is not a JSON object. Repair it, or remove it.")
    most, named = settings.get("maxIterations"), settings.get("workingDir") or "."
    if most is not None and not (type(most) is int and most >= 0):
        raise Failure(f"`maxIterations` in {shown} is not a whole number. Correct it, or remove it.")
    working = Path(os.path.normpath(folder / os.path.expanduser(str(named).replace("\0", ""))))
    if not working.is_dir():
        raise Failure(f"`workingDir` in {shown} names {one_line(str(named))}, which is no folder. Correct it.")
    return Theirs(working, folder, most or None)


def read(file: Path) -> str:
    """Bytes that are not text become U+FFFD."""
    if file.stat().st_size > _MOST_MEGABYTES << 20:
        raise Failure(f"{paths.shorten(file)} is larger than {_MOST_MEGABYTES} MB. Check that it is the right file.")
    encoding = json.detect_encoding(file.read_bytes())
    return file.read_text(encoding, errors="replace")


def _find(folder: Path, name: str) -> Path | None:
    return next((file for file in (folder / FOLDER / name, folder / FLAT_NAMES[name]) if file.is_file()), None)
