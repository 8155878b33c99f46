"""Editing YAML by inserting text at the positions that the parser reports.

To load and dump it would change more than was asked. Even ruamel.yaml's round trip indents the whole file anew, puts
a list in brackets on one line without its comments, and empties a file that holds only comments.
"""

import re
import textwrap
from typing import NamedTuple

import yaml

from autoresearchd.config import whitespace
from autoresearchd.setup.editing.yaml_write import inline, render

_LINE_BREAK = re.compile(r"\r\n?|\n")
_BREAK_BEFORE_TEXT = re.compile(rf"(?:{_LINE_BREAK.pattern})(?=[^\r\n])")
_INDENT = 2


class AliasError(Exception):
    """The value to change is an alias, so its text lies elsewhere."""


class _Entry(NamedTuple):
    mapping: yaml.MappingNode
    key: yaml.Node
    value: yaml.Node


class YamlText:
    """A document's text, and where its nodes lie in it. Each edit returns new text."""

    def __init__(self, text: str) -> None:
        self._text = text
        readable = whitespace.plain_spaces(text)
        self._root: yaml.Node | None = yaml.compose(readable, Loader=yaml.SafeLoader)
        tokens = list(yaml.scan(readable, Loader=yaml.SafeLoader))
        self._dashes = [token.start_mark for token in tokens if isinstance(token, yaml.BlockEntryToken)]
        # The tokens that open and close a block have no text.
        visible = [token for token in tokens if token.end_mark.index > token.start_mark.index]
        self._token_ends: list[int] = [token.end_mark.index for token in visible]

    def append(self, name: str, item: object) -> str:
        """Add an item to the list under a top-level key, which is added if it is missing."""
        entry = _find(self._root, name)
        if entry is None:
            return self._add_key(self._root, name, [item])
        items = entry.value
        if not isinstance(items, yaml.CollectionNode) or not items.value:
            return self._replace_value(entry, [item])
        if isinstance(items, yaml.MappingNode):  # One item may be written without the list around it.
            return YamlText(self._wrap_in_list(items)).append(name, item)
        if items.flow_style:
            return self._add_inside_brackets(items, inline(item))
        return self._add_below(items, render([item]), self._column_of_dashes(items))

    def set(self, section: str, name: str, value: object) -> str:
        """Set a key under a top-level key. Either is added if it is missing."""
        return self._set(self._root, section, name, value)

    def set_in_item(self, items: str, index: int, section: str, name: str, value: object) -> str:
        """The same within one item of the list under a top-level key."""
        entry = _find(self._root, items)
        assert entry
        item = entry.value if isinstance(entry.value, yaml.MappingNode) else entry.value.value[index]
        return self._set(item, section, name, value)

    def _set(self, mapping: yaml.Node | None, section: str, name: str, value: object) -> str:
        outer = _find(mapping, section)
        if outer is None:
            return self._add_key(mapping, section, {name: value})
        if not isinstance(outer.value, yaml.MappingNode):
            return self._replace_value(outer, {name: value})
        inner = _find(outer.value, name)
        if inner is None:
            return self._add_key(outer.value, name, value)
        return self._replace_value(inner, value)

    def _add_key(self, mapping: yaml.Node | None, name: str, value: object) -> str:
        if not isinstance(mapping, yaml.MappingNode):  # There are only comments so far.
            return _insert_lines(self._text, len(self._text), render({name: value}))
        if mapping.flow_style:
            return self._add_inside_brackets(mapping, f"{inline(name)}: {inline(value)}")
        first_key, _ = mapping.value[0]
        return self._add_below(mapping, render({name: value}), first_key.start_mark.column)

    def _replace_value(self, entry: _Entry, value: object) -> str:
        before = self._text[: entry.value.start_mark.index]
        after = self._text[entry.value.end_mark.index :]
        if entry.mapping.flow_style or not isinstance(value, dict | list):
            if before.endswith(":"):
                before += " "
            return before + inline(value) + after
        # A block goes on the next lines, so that a comment stays beside the key.
        before = before.rstrip(" ")
        text = before + after
        lines = _indent(render(value), entry.key.start_mark.column + _INDENT)
        return _insert_lines(text, _start_of_next_line(text, len(before)), lines)

    def _wrap_in_list(self, mapping: yaml.MappingNode) -> str:
        start: int = mapping.start_mark.index
        end = self._end_of_last_token(mapping.end_mark.index)
        item = self._text[start:end]
        if mapping.flow_style:
            return self._text[:start] + f"[{item}]" + self._text[end:]
        indented = _BREAK_BEFORE_TEXT.sub(r"\g<0>  ", item)
        return self._text[:start] + f"- {indented}" + self._text[end:]

    def _add_inside_brackets(self, collection: yaml.Node, item: str) -> str:
        closing_bracket = collection.end_mark.index - 1
        end = self._end_of_last_token(closing_bracket)
        return self._text[:end] + _separator_after(self._text[end - 1]) + item + self._text[end:]

    def _add_below(self, block: yaml.Node, lines: str, column: int) -> str:
        """Insert lines after a block's last, and after the comments that are indented as part of it."""
        last_character = self._end_of_last_token(block.end_mark.index) - 1
        position = _start_of_next_line(self._text, last_character)
        deeper_comment = re.compile(rf"[ \xa0]{{{column + 1},}}#")
        while deeper_comment.match(self._text, position):
            position = _start_of_next_line(self._text, position)
        return _insert_lines(self._text, position, _indent(lines, column))

    def _column_of_dashes(self, block_list: yaml.Node) -> int:
        """A list's own start will not do, as that may be an anchor."""
        later = [dash for dash in self._dashes if dash.index >= block_list.start_mark.index]
        return int(later[0].column)

    def _end_of_last_token(self, limit: int) -> int:
        """Where the last token before `limit` ends. A block's own end lies beyond the comments that follow it."""
        return max(end for end in self._token_ends if end <= limit)


def _find(mapping: yaml.Node | None, name: str) -> _Entry | None:
    if not isinstance(mapping, yaml.MappingNode):
        return None
    for key, value in mapping.value:
        if key.value != name:
            continue
        if value.start_mark.index < key.end_mark.index:  # An alias has the position of its anchor.
            raise AliasError
        return _Entry(mapping, key, value)
    return None


def _separator_after(character: str) -> str:
    if character in "[{":
        return ""
    if character == ",":
        return " "
    return ", "


def _insert_lines(text: str, position: int, lines: str) -> str:
    """Insert whole lines, with the line ends that the text already has."""
    before = text[:position]
    if before and not before.endswith(("\n", "\r")):
        lines = "\n" + lines
    if line_break := _LINE_BREAK.search(text):
        lines = lines.replace("\n", line_break[0])
    return before + lines + text[position:]


def _start_of_next_line(text: str, position: int) -> int:
    line_break = _LINE_BREAK.search(text, position)
    if line_break is None:
        return len(text)
    return line_break.end()


def _indent(lines: str, column: int) -> str:
    """Move lines so that the leftmost starts in `column`."""
    return textwrap.indent(textwrap.dedent(lines), " " * column)
