"""Reading the config file."""

import codecs
import re
from contextlib import suppress
from functools import partial
from pathlib import Path

import yaml

from autoresearchd.base import paths
from autoresearchd.base.errors import UsageError
from autoresearchd.config.document import Document
from autoresearchd.config.problem import Problem
from autoresearchd.config.resolve import resolve
from autoresearchd.config.schema import Config

MOST_BYTES = 256 * 1024

_SYNTAX_HINTS = {
    "'\\t'": "Indent with spaces, not tabs.",
    "alias": "Put quotes around a value that starts with `*`.",
    "mapping values": "Check the indentation, and put quotes around text that holds `: `.",
    "escape": "Use single quotes around text with backslashes.",
}


def load(path: Path) -> Config:
    return parse(read_text(path), path)


def parse(text: str, path: Path) -> Config:
    """The resolved config that `text` would give if it were saved at `path`."""
    try:
        return _parse(text, path)
    except UsageError:
        readings = _with_tabs_as_spaces(text, path)
        if readings and readings.count(readings[0]) == len(readings):
            return readings[0]
        raise


def _with_tabs_as_spaces(text: str, path: Path) -> list[Config]:
    """YAML forbids indenting with tabs. They are accepted if every width that gives a config gives the same."""
    found = []
    for width in (2, 4, 8) if "\t" in text else ():
        with suppress(UsageError):
            found.append(_parse(re.sub(r"(?m)^[ \t]*(?:-\t)?", partial(_expand, width), text), path))
    return found


def _expand(width: int, indent: re.Match[str]) -> str:
    return indent[0].expandtabs(width)


def _parse(text: str, path: Path) -> Config:
    document, shown = Document(), paths.shorten(path)
    try:
        config = document.read(text, Config)
        resolve(config, document.written, path.absolute().parent)
    except Problem as problem:
        raise UsageError(f"{shown}:{document.line_of(problem.place)}: {problem}") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        cause = ", ".join(filter(None, (error.context, error.problem)))
        hint = next((hint for sign, hint in _SYNTAX_HINTS.items() if sign in cause), "Check quotes and indentation.")
        raise UsageError(f"{shown}:{line}: not valid YAML: {cause}. {hint}") from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise UsageError(f"{shown}:{line}: holds a control character. Remove it.") from None
    except RecursionError:
        raise UsageError(f"{shown}: is nested too deeply, or an alias holds itself. Flatten it.") from None
    return config


def read_text(path: Path) -> str:
    shown = paths.shorten(path)
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except FileNotFoundError:
        example = paths.shorten(paths.bundled("config/autoresearch.yaml"))
        raise UsageError(f"There is no config at {shown}. Create it; {example} is an example.") from None
    except OSError as error:
        raise UsageError(f"Cannot read the config {shown}: {error.strerror}. Check the path and its rights.") from None
    if len(data) > MOST_BYTES:
        raise UsageError(f"{shown} is larger than {MOST_BYTES // 1024} KB. Check that it is the right file.")
    try:
        text = data.decode(encoding_of(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{shown}:{line}: is not UTF-8 or UTF-16. Save the file as UTF-8.") from None
    # Text pasted from a web page often has no-break spaces in its indentation and after its keys.
    layout = r"(?m)^[ \xa0]*(?:-[ \xa0]+)?(?:\w+:[ \xa0]+)?"
    return re.sub(layout, lambda found: found[0].replace("\xa0", " "), re.sub(r"\r\n?", "\n", text))


def encoding_of(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    return {0: "utf-16-be", 1: "utf-16-le"}.get(data.find(b"\0"), "utf-8-sig")
