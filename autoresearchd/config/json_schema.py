"""The config as a JSON Schema, for editors.

msgspec's own would describe the values once read, and so refuse `5%` or one value for a list. This one describes what
may be typed. Rules that span several keys are left to `resolve`.
"""

import json
import os
from enum import EnumType
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin, get_type_hints

import msgspec

from autoresearchd.base import files, paths
from autoresearchd.config import values as v
from autoresearchd.config.document import LIMITS
from autoresearchd.config.reference import Reference
from autoresearchd.config.schema import Config

Schema = dict[str, Any]

_NUMBER = r"[+−-]?[\d_.,]+([eE][+-]?\d+)?"
_MONEY = r"\s*([Uu][Ss]\$|[Uu][Ss][Dd]|\$)?\s*"


def _text(pattern: str) -> Schema:
    return {"type": "string", "pattern": rf"^\s*({pattern})\s*$"}


def _any_case(*words: str) -> Schema:
    """JSON Schema's patterns take no flags."""
    return _text("|".join("".join(f"[{char}{char.upper()}]" for char in word) for word in words))


_UNSET = [{"type": "null"}, _text("")]
_TEXT = [{"type": ["string", "number", "boolean"]}]  # YAML takes the branch `1.10` for a number.
_FORMS: dict[object, list[Schema]] = {
    v.Number: [{"type": "number"}, _text(_NUMBER)],
    v.Positive: [{"type": "number", "exclusiveMinimum": 0}, _text(_NUMBER)],
    v.Count: [{"type": "integer", "minimum": 1}, _text(_NUMBER)],
    v.Times: [{"type": "integer", "minimum": 0}, _text(_NUMBER)],
    v.Runs: [{"type": "integer", "minimum": 4}, _text(_NUMBER)],
    v.Flag: [{"type": "boolean"}, _any_case(*v.FLAGS)],
    v.FlagOrAuto: [{"enum": ["auto", True, False]}, _any_case("auto", *v.FLAGS)],
    v.Percent: [{"type": "number", "minimum": 0, "maximum": 100}, _text(rf"{_NUMBER}\s*%?")],
    v.Fraction: [{"type": "number", "minimum": 0, "exclusiveMaximum": 1}, _text(rf"{_NUMBER}\s*%?")],
    v.Dollars: [{"type": "number", "minimum": 0}, _text(_MONEY + _NUMBER + _MONEY)],
    v.Cap: [{"type": "number", "exclusiveMinimum": 0}, _text(_MONEY + _NUMBER + _MONEY)],
}


def text() -> str:
    head = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "The config of autoresearchd"}
    schema = head | {"anyOf": [*_forms(Config, "", Reference.read()), {"type": "null"}]}
    return json.dumps(schema, indent=2) + "\n"


def saved_copy() -> Path:
    return paths.state_dir() / "config.schema.json"


def save() -> None:
    files.write_state(saved_copy(), text().encode())


def modeline() -> str:
    """The comment that shows yaml-language-server the way from the default config to the saved copy."""
    return f"# yaml-language-server: $schema={os.path.relpath(saved_copy(), paths.default_config().parent)}\n"


def _forms(hint: Any, key: str, reference: Reference) -> list[Schema]:
    """The ways in which a value of this type may be written."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        return _forms(next(each for each in arguments if each is not NoneType), key, reference)
    if origin is list:
        one = _forms(arguments[0], key, reference)
        return [{"type": "array", "items": {"anyOf": [*one, *_UNSET]}}, *one]
    if isinstance(hint, EnumType):
        return [{"enum": list(hint)}, _any_case(*hint)]
    if origin is Annotated:
        return _TEXT if arguments[0] is str else _FORMS[hint]
    return _TEXT if hint is str else [_object(hint, key, reference)]


def _object(struct: type[msgspec.Struct], key: str, reference: Reference) -> Schema:
    hints, fields = get_type_hints(struct, include_extras=True), msgspec.structs.fields(struct)
    return {
        "type": "object",
        "properties": {
            each.name: _property(each, hints[each.name], f"{key}.{each.name}".lstrip("."), reference) for each in fields
        },
        "required": [each.name for each in fields if each.required],
        "additionalProperties": False,
    }


def _property(field: msgspec.structs.FieldInfo, hint: Any, key: str, reference: Reference) -> Schema:
    no_limit = [_any_case("none")] if key.endswith(LIMITS) else []
    unset = _UNSET if not field.required or field.name == "path" else []  # YAML takes `path: ~` for null.
    schema = {"description": reference.meaning(key), "anyOf": [*_forms(hint, key, reference), *no_limit, *unset]}
    default = [] if field.default_factory is list else field.default
    is_fixed = default not in (msgspec.NODEFAULT, None, "") and not key.startswith("projects.agent.")
    return schema | {"default": default} if is_fixed else schema
