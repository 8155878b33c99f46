"""Turning a YAML document into the schema's types, knowing the line of every key.

A *place* says where a key is, such as `projects[0].metric.name`. The place of the whole document is empty.
"""

import difflib
import re
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, TypeVar, get_args

import yaml
from msgspec import Struct

from autoresearchd.base.text import one_line
from autoresearchd.config import values
from autoresearchd.config.keys import Key, keys_of
from autoresearchd.config.problem import Problem

MOST_VALUES = 50_000  # Counted after aliases are expanded, so that a few lines cannot fill the memory.

_MERGE_KEY = "<<"
_NOT_TEXT = re.compile(r"[\x00\ud800-\udfff]")  # YAML's escapes can spell these, but no command or path can hold them.
_LONGEST_NAME_SHOWN = 80
_LONGEST_VALUE_SHOWN = 60

T = TypeVar("T")
Section = TypeVar("Section", bound=Struct)


class _Entry(NamedTuple):
    line: int  # Of the key.
    value: yaml.Node


class Document:
    """Reads one text. Afterwards, `written` holds the places to which the user gave a value."""

    def __init__(self) -> None:
        self.written: set[str] = set()
        self._lines: dict[str, int] = {}
        self._values_seen = 0

    def read(self, text: str, schema: type[Section]) -> Section:
        root = yaml.compose(text, Loader=yaml.SafeLoader)
        if root is None or _is_empty(root):
            return schema()
        self._lines[""] = _line(root)
        return self._read_section(root, schema, "")

    def line_of(self, place: str) -> int:
        """The line of a key, or of the nearest one above it that was written."""
        enclosing = [known for known in self._lines if place.startswith(known)]
        if not enclosing:
            return 1
        return self._lines[max(enclosing, key=len)]

    def _read_section(self, node: yaml.Node, section: type[Section], place: str) -> Section:
        keys = keys_of(section)
        if not isinstance(node, yaml.MappingNode):
            example = next(iter(keys))
            raise Problem(place, f"expected keys such as `{example}:`, each with a space after its colon")
        fields = self._read_fields(node, keys, place)
        for key in keys.values():
            if key.is_required and key.name not in fields:
                raise Problem(_join(place, key.name), "is missing; add it")
        return section(**fields)

    def _read_fields(self, mapping: yaml.MappingNode, keys: dict[str, Key], parent: str) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        for name, entry in self._entries(mapping, parent).items():
            place = _join(parent, name)
            self._lines[place] = entry.line
            if name not in keys:
                raise Problem(place, _explain_unknown(name, list(keys)))
            key = keys[name]
            if _means_default(entry.value, key):
                continue
            self.written.add(place)
            if key.is_list:
                fields[name] = self._read_list(entry.value, key, place)
            else:
                fields[name] = self._read_one(entry.value, key, place)
        return fields

    def _read_list(self, node: yaml.Node, key: Key, parent: str) -> list[Any]:
        items: list[Any] = []
        for item in _items(node):
            if _is_empty(item):
                continue
            place = f"{parent}[{len(items)}]"
            self._lines[place] = _line(item)
            items.append(self._read_one(item, key, place))
        return items

    def _read_one(self, node: yaml.Node, key: Key, place: str) -> Any:
        self._count_value(place)
        if key.is_section:
            return self._read_section(node, key.type, place)
        return _read_scalar(node, _reader_of(key), place)

    def _entries(self, node: yaml.Node, place: str) -> dict[str, _Entry]:
        """A mapping's keys with their lines and values, those merged in with `<<` included."""
        if not isinstance(node, yaml.MappingNode):
            raise Problem(place, "`<<` must name a mapping")
        entries = self._own_entries(node, place)
        if merge := entries.pop(_MERGE_KEY, None):
            for source in _items(merge.value):
                entries = self._entries(source, place) | entries
        return entries

    def _own_entries(self, mapping: yaml.MappingNode, parent: str) -> dict[str, _Entry]:
        entries: dict[str, _Entry] = {}
        for name_node, value in mapping.value:
            self._count_value(parent)
            name = one_line(_read_scalar(name_node, str, parent), _LONGEST_NAME_SHOWN)
            if name in entries:
                place = _join(parent, name)
                self._lines[place] = _line(name_node)
                raise Problem(place, f"is also set on line {entries[name].line}; keep one of them")
            entries[name] = _Entry(_line(name_node), value)
        return entries

    def _count_value(self, place: str) -> None:
        self._values_seen += 1
        if self._values_seen > MOST_VALUES:
            raise Problem(place, f"the config expands to more than {MOST_VALUES:,} values; use fewer aliases")


def _reader_of(key: Key) -> Callable[[str], object]:
    if key.type is str:
        return str.strip
    if key.is_choice:
        return partial(values.choice, key.type)
    reader: Callable[[str], object] = get_args(key.type)[1]
    return reader


def _read_scalar(node: yaml.Node, reader: Callable[[str], T], place: str) -> T:
    if isinstance(node, yaml.SequenceNode):
        raise Problem(place, "expected one value, found a list")
    if isinstance(node, yaml.MappingNode):
        raise Problem(place, "expected one value, found keys; put quotes around text that holds `: `")
    if not node.tag.startswith("tag:yaml.org"):
        raise Problem(place, "starts with `!`, which YAML reads as a tag; put quotes around it")
    if _NOT_TEXT.search(node.value):
        raise Problem(place, "holds an escape that is not a character of text; remove it")
    try:
        return reader(node.value)
    except ValueError as expected:
        found = one_line(node.value, _LONGEST_VALUE_SHOWN)
        raise Problem(place, f"found {found!r}, expected {expected}") from None


def _explain_unknown(name: str, known: list[str]) -> str:
    if name == "parameters":
        return "belongs under `agent:`, beside `kind: sweep`"
    similar = difflib.get_close_matches(name.lower().replace("-", "_"), known, n=1)
    if similar:
        return f"unknown key. Did you mean `{similar[0]}`?"
    return f"unknown key. Known here: {', '.join(known)}"


def _means_default(node: yaml.Node, key: Key) -> bool:
    if not isinstance(node, yaml.ScalarNode):
        return False
    if key.tilde_is_home and node.value == "~":
        return False
    if key.doc.no_limit and node.value.lower() == key.doc.no_limit:
        return True
    return _is_empty(node)


def _is_empty(node: yaml.Node) -> bool:
    if not isinstance(node, yaml.ScalarNode):
        return False
    if not node.tag.startswith("tag:"):  # YAML reads `!docs` as a tag on nothing, and that must be reported.
        return False
    return node.tag.endswith(":null") or not node.value.strip()


def _items(node: yaml.Node) -> list[yaml.Node]:
    """The items of a list. One value may stand for a list."""
    if isinstance(node, yaml.SequenceNode):
        return list(node.value)
    return [node]


def _line(node: yaml.Node) -> int:
    line: int = node.start_mark.line
    return line + 1


def _join(parent: str, name: str) -> str:
    if not parent:
        return name
    return f"{parent}.{name}"
