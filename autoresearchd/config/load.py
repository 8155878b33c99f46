"""Reading the config file."""

import json
import re
from pathlib import Path

import yaml

from autoresearchd.base import paths
from autoresearchd.base.errors import UsageError
from autoresearchd.config import whitespace
from autoresearchd.config.document import Document
from autoresearchd.config.problem import Problem
from autoresearchd.config.resolving.resolve import resolve
from autoresearchd.config.schema import Config

MOST_BYTES = 256 * 1024

_CARRIAGE_RETURN = re.compile(r"\r\n?")
# The next step for a syntax error, by the words in PyYAML's message.
_SYNTAX_HINTS = {
    "'\\t'": "Indent with spaces, not tabs.",
    "alias": "Put quotes around a value that starts with `*`.",
    "mapping values": "Check the indentation, and put quotes around text that holds `: `.",
    "escape": "Use single quotes around text with backslashes.",
}


def load(path: Path) -> Config:
    data = _read_bytes(path)
    try:
        text = data.decode(json.detect_encoding(data))  # YAML and JSON tell their encodings apart by the same rule.
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise _error(path, line, "is not UTF-8 or UTF-16. Save the file as UTF-8.") from None
    return parse(text, path)


def parse(text: str, path: Path) -> Config:
    """The resolved config that `text` would give if it were saved at `path`."""
    text = _CARRIAGE_RETURN.sub("\n", text)
    text = whitespace.expand_tabs(whitespace.plain_spaces(text))
    document = Document()
    try:
        config = document.read(text, Config)
        resolve(config, document.written, path.absolute().parent)
    except Problem as problem:
        raise _error(path, document.line_of(problem.place), str(problem)) from None
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(path, error) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise _error(path, line, "holds a control character. Remove it.") from None
    except RecursionError:
        shown = paths.shorten(path)
        raise UsageError(f"{shown}: is nested too deeply, or an alias holds itself. Flatten it.") from None
    return config


def _read_bytes(path: Path) -> bytes:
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
    return data


def _syntax_error(path: Path, error: yaml.MarkedYAMLError) -> UsageError:
    line = 1
    if error.problem_mark:
        line = error.problem_mark.line + 1
    cause = ", ".join(part for part in (error.context, error.problem) if part)
    return _error(path, line, f"not valid YAML: {cause}. {_syntax_hint(cause)}")


def _syntax_hint(cause: str) -> str:
    for words, hint in _SYNTAX_HINTS.items():
        if words in cause:
            return hint
    return "Check quotes and indentation."


def _error(path: Path, line: int, message: str) -> UsageError:
    return UsageError(f"{paths.shorten(path)}:{line}: {message}")
