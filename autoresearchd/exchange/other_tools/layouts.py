"""Where other autoresearch tools keep their files in a project."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autoresearchd.base import paths
from autoresearchd.base.errors import Failure
from autoresearchd.base.text import json_object, one_line

FOLDER = ".auto"
VISIBLE_FOLDER = "auto"  # Some projects keep the files here, under either name.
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
class ToolFiles:
    """The files that another tool has left in a project. There may be none."""

    folder: Path  # Where commands run.
    home: Path  # Where the tool was started. Only `workingDir` makes the two differ.
    max_iterations: int | None = None

    def find(self, name: str) -> Path | None:
        """Find a file by its name in `.auto/`: there, under its older name, or in `auto/`."""
        return _find(self.folder, name) or _find(self.home, name)

    @property
    def logs(self) -> list[Path]:
        tables = [file for file in sorted(self.folder.glob("*results.tsv")) if file.is_file()]
        if log := self.find("log.jsonl"):
            return [log, *tables]
        return tables


def locate(folder: Path) -> ToolFiles:
    """Look for another tool's files in a folder, and where its settings point."""
    file = _find(folder, "config.json")
    if file is None:
        return ToolFiles(folder, folder)
    settings = _read_settings(file)
    max_iterations = _max_iterations(settings, file)
    return ToolFiles(_working_folder(folder, settings, file), folder, max_iterations)


def read(file: Path) -> str:
    """Read a file in UTF-8, UTF-16 or UTF-32, with any line ends. Bytes that are not text become U+FFFD."""
    if file.stat().st_size > _MOST_MEGABYTES * 1024 * 1024:
        raise Failure(f"{paths.shorten(file)} is larger than {_MOST_MEGABYTES} MB. Check that it is the right file.")
    encoding = json.detect_encoding(file.read_bytes())
    return file.read_text(encoding, errors="replace")


def _find(folder: Path, name: str) -> Path | None:
    places = [f"{FOLDER}/{name}", FLAT_NAMES[name], f"{VISIBLE_FOLDER}/{FLAT_NAMES[name]}"]
    if (folder / VISIBLE_FOLDER / "measure.sh").is_file():  # Without that, a `config.json` there could be anyone's.
        places.append(f"{VISIBLE_FOLDER}/{name}")
    for place in places:
        if (folder / place).is_file():
            return folder / place
    return None


def _read_settings(file: Path) -> dict[str, Any]:
    text = read(file)
    settings = json_object(text)
    is_empty = "".join(text.split()) in ("", "{}")
    if not settings and not is_empty:
        raise Failure(f"{paths.shorten(file)} is not a JSON object. Repair it, or remove it.")
    return settings


def _max_iterations(settings: dict[str, Any], file: Path) -> int | None:
    most = settings.get("maxIterations")
    if most is None:
        return None
    if type(most) is not int or most < 0:  # isinstance would let `true` pass.
        raise Failure(f"`maxIterations` in {paths.shorten(file)} is not a whole number. Correct it, or remove it.")
    return most or None


def _working_folder(home: Path, settings: dict[str, Any], file: Path) -> Path:
    written = str(settings.get("workingDir") or ".")
    expanded = os.path.expanduser(written.replace("\0", ""))
    folder = Path(os.path.normpath(home / expanded))
    if not folder.is_dir():
        raise Failure(
            f"`workingDir` in {paths.shorten(file)} names {one_line(written)}, which is no folder. Correct it."
        )
    return folder
