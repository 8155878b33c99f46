"""The config as a JSON Schema, for editors.

msgspec's own would describe the values once read, and so refuse `5%` or one value for a list. This one describes what
may be typed. Rules that span several keys are left to `resolve`.
"""

import json
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, get_args

from msgspec import Struct

from autoresearchd.base import files, paths
from autoresearchd.config import values as v
from autoresearchd.config.keys import Key, keys_of
from autoresearchd.config.schema import Config

Schema = dict[str, Any]

_NUMBER = r"[+−-]?[\d_.,]+([eE][+-]?\d+)?"
_PERCENTAGE = rf"{_NUMBER}\s*%?"
_CURRENCY = r"\s*([Uu][Ss]\$|[Uu][Ss][Dd]|\$)?\s*"
_AMOUNT = _CURRENCY + _NUMBER + _CURRENCY
_MARKDOWN_LINK = re.compile(r"\[(?P<text>[^\]]+)\]\([^)]*\)")
_PROJECTS_AGENT = "projects.agent."  # Its keys default to what the top level says, and not to fixed values.


def text() -> str:
    schema = {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "The config of autoresearchd",
        "anyOf": [_object(Config, prefix=""), {"type": "null"}],
    }
    return json.dumps(schema, indent=2) + "\n"


def saved_copy() -> Path:
    return paths.state_dir() / "config.schema.json"


def save() -> None:
    files.write_state(saved_copy(), text().encode())


def modeline() -> str:
    """The comment that shows yaml-language-server the way from the default config to the saved copy."""
    relative = os.path.relpath(saved_copy(), paths.default_config().parent)
    return f"# yaml-language-server: $schema={relative}\n"


def _object(section: type[Struct], prefix: str) -> Schema:
    keys = keys_of(section).values()
    return {
        "type": "object",
        "properties": {key.name: _property(key, prefix + key.name) for key in keys},
        "required": [key.name for key in keys if key.is_required],
        "additionalProperties": False,
    }


def _property(key: Key, place: str) -> Schema:
    schema: Schema = {"description": _description(key), "anyOf": _forms(key, place)}
    if key.default is not None and not place.startswith(_PROJECTS_AGENT):
        schema["default"] = key.default
    return schema


def _description(key: Key) -> str:
    description = f"{key.doc.meaning}."
    if key.default_in_words:
        description += f" Default: {key.default_in_words}."
    return _MARKDOWN_LINK.sub(r"\g<text>", description)


def _forms(key: Key, place: str) -> list[Schema]:
    """All the ways in which a key's value may be written."""
    one_value = _forms_of_one_value(key, place)
    forms: list[Schema] = []
    if key.is_list:
        forms.append({"type": "array", "items": {"anyOf": one_value + _EMPTY}})
    forms += one_value
    if key.doc.no_limit:
        forms.append(_any_case([key.doc.no_limit]))
    if not key.is_required or key.tilde_is_home:
        forms += _EMPTY
    return forms


def _forms_of_one_value(key: Key, place: str) -> list[Schema]:
    if key.is_section:
        return [_object(key.type, prefix=f"{place}.")]
    if key.is_choice:
        return [{"enum": list(key.type)}, _any_case(key.type)]
    if key.type is str or get_args(key.type)[0] is str:
        return _TEXT
    return _FORMS[key.type]


def _matching(pattern: str) -> Schema:
    return {"type": "string", "pattern": rf"^\s*({pattern})\s*$"}


def _any_case(words: Iterable[str]) -> Schema:
    """Match any of the words, in any case. JSON Schema's patterns take no flags, so `on` becomes `[oO][nN]`."""
    patterns = []
    for word in words:
        patterns.append("".join(f"[{char}{char.upper()}]" for char in word))
    return _matching("|".join(patterns))


_EMPTY = [{"type": "null"}, _matching("")]
_TEXT = [{"type": ["string", "number", "boolean"]}]  # YAML takes the branch `1.10` for a number.
_FLAG = [{"type": "boolean"}, _any_case(v.FLAGS)]
_FRACTION = [{"type": "number", "minimum": 0, "exclusiveMaximum": 1}, _matching(_PERCENTAGE)]
_FORMS: dict[object, list[Schema]] = {
    v.Number: [{"type": "number"}, _matching(_NUMBER)],
    v.Positive: [{"type": "number", "exclusiveMinimum": 0}, _matching(_NUMBER)],
    v.Count: [{"type": "integer", "minimum": 1}, _matching(_NUMBER)],
    v.Times: [{"type": "integer", "minimum": 0}, _matching(_NUMBER)],
    v.Runs: [{"type": "integer", "minimum": v.FEWEST_RUNS}, _matching(_NUMBER)],
    v.Flag: _FLAG,
    v.FlagOrAuto: [{"enum": ["auto", True, False]}, _any_case(["auto", *v.FLAGS])],
    v.FlagOrCommand: _TEXT,
    v.Percent: [{"type": "number", "minimum": 0, "maximum": 100}, _matching(_PERCENTAGE)],
    v.Fraction: _FRACTION,
    v.FractionOrFlag: [*_FRACTION, *_FLAG],
    v.Dollars: [{"type": "number", "minimum": 0}, _matching(_AMOUNT)],
    v.Cap: [{"type": "number", "exclusiveMinimum": 0}, _matching(_AMOUNT)],
}
