"""What each key means, read from the tables of docs/config.md, so that it is written once."""

import re
from dataclasses import dataclass

from autoresearchd.base import paths

_ROW = re.compile(r"(?m)^\| (?P<keys>`.*?) \|(?P<default>.*?)\| (?P<meaning>.*) \|$")
_LINK = re.compile(r"\[([^\]]+)\]\([^)]*\)")


@dataclass(frozen=True)
class Reference:
    top_level: dict[str, str]
    project: dict[str, str]

    @classmethod
    def read(cls) -> "Reference":
        text = paths.bundled("docs/config.md").read_text(encoding="utf-8")
        return cls(*map(_meanings, text.split("\n## A project\n")))

    def meaning(self, key: str) -> str:
        """For a dotted key without indexes, such as `projects.metric.name`."""
        if key.startswith("projects."):
            key = key.removeprefix("projects.")
            return self.project.get(key) or self.top_level.get(key, "")
        return self.top_level.get(key, "")


def _meanings(text: str) -> dict[str, str]:
    rows = _ROW.finditer(_LINK.sub(r"\1", text))
    return {key: _sentences(row) for row in rows for key in re.findall(r"`(.+?)`", row["keys"])}


def _sentences(row: re.Match[str]) -> str:
    default = row["default"].strip()
    return f"{row['meaning']}." + f" Default: {default}." * (default not in ("", "required"))
