"""Turning a YAML document into the schema's types, knowing the line of every key."""

import difflib
from collections.abc import Callable, Iterable
from enum import EnumType
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin, get_type_hints

import msgspec
import yaml

from autoresearchd.base.text import one_line

MOST_VALUES = 50_000  # Counted after aliases are expanded, so that a few lines cannot fill the memory.
LIMITS = (".stop.experiments", ".stop.hours")

T = TypeVar("T")


class Problem(Exception):
    """Something wrong with one key, such as `projects[0].metric.name`."""

    def __init__(self, key: str, message: str) -> None:
        super().__init__(f"{key}: {message}" if key else message)
        self.key = key


class Document:
    def __init__(self) -> None:
        self.lines: dict[str, int] = {}
        self.written: set[str] = set()
        self._values = 0

    def read(self, text: str, schema: type[T]) -> T:
        root = yaml.compose(text, Loader=yaml.SafeLoader)
        if root is None or _is_empty(root):
            return schema()
        self.lines[""] = root.start_mark.line + 1
        result: T = self._convert(root, schema, "")
        return result

    def line_of(self, key: str) -> int:
        """The line of a key, or of the nearest one above it that was written."""
        return self.lines.get(max((known for known in self.lines if key.startswith(known)), key=len, default=""), 1)

    def _convert(self, node: yaml.Node, hint: Any, key: str) -> Any:
        self._count(key)
        origin, arguments = get_origin(hint), get_args(hint)
        if origin in (Union, UnionType):
            return self._convert(node, next(each for each in arguments if each is not NoneType), key)
        if origin is list:
            return self._list(node, arguments[0], key)
        if origin is Annotated:
            return _scalar(node, arguments[1], key)
        if isinstance(hint, EnumType):
            return _scalar(node, lambda text: hint(_choice(text, tuple(hint))), key)
        return _scalar(node, str.strip, key) if hint is str else self._struct(node, hint, key)

    def _list(self, node: yaml.Node, hint: Any, key: str) -> list[Any]:
        items = node.value if isinstance(node, yaml.SequenceNode) else [node]
        converted: list[Any] = []
        for item in (item for item in items if not _is_empty(item)):
            place = f"{key}[{len(converted)}]"
            self.lines[place] = item.start_mark.line + 1
            converted.append(self._convert(item, hint, place))
        return converted

    def _struct(self, node: yaml.Node, schema: Any, key: str) -> Any:
        hints, fields = _hints(schema), {}
        if not isinstance(node, yaml.MappingNode):
            raise Problem(key, f"expected keys such as `{next(iter(hints))}:`, each with a space after its colon")
        for name, (line, value) in self._entries(node, key).items():
            place = _join(key, name)
            self.lines[place] = line
            if name not in hints:
                raise Problem(place, _unknown(name, hints))
            if not _is_unset(value, place):
                self.written.add(place)
                fields[name] = self._convert(value, hints[name], place)
        for field in msgspec.structs.fields(schema):
            if field.required and field.name not in fields:
                raise Problem(_join(key, field.name), "is missing; add it")
        return schema(**fields)

    def _entries(self, node: yaml.Node, key: str) -> dict[str, tuple[int, yaml.Node]]:
        """A mapping's keys with their lines and values, those merged in with `<<` included."""
        if not isinstance(node, yaml.MappingNode):
            raise Problem(key, "`<<` must name a mapping")
        own: dict[str, tuple[int, yaml.Node]] = {}
        for name_node, value in node.value:
            self._count(key)
            name, line = one_line(_scalar(name_node, str, key), 80), name_node.start_mark.line + 1
            if name in own:
                self.lines[_join(key, name)] = line
                raise Problem(_join(key, name), f"is also set on line {own[name][0]}; keep one of them")
            own[name] = line, value
        if "<<" in own:
            merged = own.pop("<<")[1]
            for source in merged.value if isinstance(merged, yaml.SequenceNode) else [merged]:
                own = self._entries(source, key) | own
        return own

    def _count(self, key: str) -> None:
        self._values += 1
        if self._values > MOST_VALUES:
            raise Problem(key, f"the config expands to more than {MOST_VALUES:,} values; use fewer aliases")


@cache
def _hints(schema: type) -> dict[str, Any]:
    return get_type_hints(schema, include_extras=True)


def _scalar(node: yaml.Node, parse: Callable[[str], T], key: str) -> T:
    if not isinstance(node, yaml.ScalarNode):
        found = "a list" if isinstance(node, yaml.SequenceNode) else "keys; put quotes around text that holds `: `"
        raise Problem(key, f"expected one value, found {found}")
    if not node.tag.startswith("tag:yaml.org"):
        raise Problem(key, "starts with `!`, which YAML reads as a tag; put quotes around it")
    if any(char == "\0" or "\ud800" <= char <= "\udfff" for char in node.value):
        raise Problem(key, "holds an escape that is not a character of text; remove it")
    try:
        return parse(node.value)
    except ValueError as error:
        raise Problem(key, f"found {one_line(node.value, 60)!r}, expected {error}") from None


def _choice(text: str, choices: tuple[str, ...]) -> str:
    if text.strip().lower() not in choices:
        raise ValueError("one of " + ", ".join(choices))
    return text.strip().lower()


def _unknown(name: str, known: Iterable[str]) -> str:
    if name == "parameters":
        return "belongs under `agent:`, beside `kind: sweep`"
    near = difflib.get_close_matches(name.lower().replace("-", "_"), list(known), n=1)
    return f"unknown key. Did you mean `{near[0]}`?" if near else f"unknown key. Known here: {', '.join(known)}"


def _is_empty(node: yaml.Node) -> bool:
    is_plain = isinstance(node, yaml.ScalarNode) and node.tag.startswith("tag:")
    return is_plain and (node.tag.endswith(":null") or not node.value.strip())


def _is_unset(node: yaml.Node, key: str) -> bool:
    word = node.value.lower() if isinstance(node, yaml.ScalarNode) else None
    if word == "~" and key.endswith(".path"):  # Elsewhere `~` is YAML's null, but this key must have a value.
        return False
    says_no_limit = (key, word) == ("hours", "always") or (word == "none" and key.endswith(LIMITS))
    return says_no_limit or _is_empty(node)


def _join(key: str, name: str) -> str:
    return f"{key}.{name}" if key else name
