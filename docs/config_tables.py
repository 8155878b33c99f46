"""Writes the tables of config.md from the config's schema: `make docs`. The rest of that page is edited directly."""

import re
from pathlib import Path

from autoresearchd.config.keys import Key, keys_of
from autoresearchd.config.schema import Agent, Config, Project
from autoresearchd.config.schema.doc import Topic

PAGE = Path(__file__).with_name("config.md")
TABLE = re.compile(r"(?P<marker><!-- `make docs` writes this table: (?P<name>[\w ]+) -->\n\n)(?:\|.*\n)*")
HEAD = ["| Key | Default | Meaning |", "|---|---|---|"]


def main() -> None:
    PAGE.write_text(with_current_tables(PAGE.read_text(encoding="utf-8")), encoding="utf-8")


def with_current_tables(page: str) -> str:
    return TABLE.sub(lambda found: found["marker"] + table(found["name"]), page)


def table(name: str) -> str:
    if name == "top level":
        keys = list(keys_of(Config).values())
        listed_elsewhere = Project
    else:
        keys = [key for key in keys_of(Project).values() if key.doc.topic == Topic(name)]
        listed_elsewhere = Agent
    lines = list(HEAD)
    for key in keys:
        lines += rows(key, key.name, listed_elsewhere)
    return "\n".join(lines) + "\n"


def rows(key: Key, place: str, listed_elsewhere: type) -> list[str]:
    """A row for the key, and one for each key under it."""
    lines = [row(key, place)]
    if key.is_section and key.type is not listed_elsewhere:
        for inner in keys_of(key.type).values():
            lines += rows(inner, f"{place}.{inner.name}", listed_elsewhere)
    return lines


def row(key: Key, place: str) -> str:
    default = "required" if key.is_required else key.default_in_words
    if not default:
        return f"| `{place}` | | {key.doc.meaning} |"
    return f"| `{place}` | {default} | {key.doc.meaning} |"


if __name__ == "__main__":
    main()
