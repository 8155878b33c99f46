"""Adding to the config as a person would: by inserting text, so that all that is there stays as it is."""

import codecs
import json
import os
import re
import sys
import textwrap
from pathlib import Path
from typing import Any

import yaml
from msgspec import structs

from autoresearchd.base import files, locks, paths
from autoresearchd.base.errors import Failure
from autoresearchd.config import json_schema, load
from autoresearchd.config.schema import Config

Keys = dict[str, Any]

_BREAK = r"\r\n?|\n"


def current(file: Path) -> Config:
    return load.load(file) if file.exists() else load.parse("", file)


def render(value: Keys | list[Keys]) -> str:
    """Block YAML, with each list of words on one line."""
    if isinstance(value, list):
        return "".join("- " + _indented(render(item), 2)[2:] for item in value)
    return "".join(
        f"{key}:\n{_indented(render(each), 2)}" if _is_nested(each) else f"{key}: {_inline(each)}\n"
        for key, each in value.items()
    )


def edited(file: Path, project: Keys, budget: Keys) -> tuple[bytes, Config]:
    """The file with a project added and keys of `budget` set, and the config that this gives. Nothing is written."""
    before, data = current(file), file.read_bytes() if file.exists() else _first_line(file)
    codec = _codec(data)
    try:
        text = _Text(data.decode(codec)).with_project(project)
        for key, value in budget.items():
            text = _Text(text).with_budget(key, value)
        after = load.parse(_plain(text).removeprefix("\ufeff"), file)
    except (yaml.YAMLError, _Unusual):
        after = None
    if after is None or not _is_only_change(before, after, project, budget, file):
        raise Failure(f"Cannot add to {paths.shorten(file)} without changing what it says. Add the lines by hand.")
    return text.encode(codec), after


def save(file: Path, project: Keys, budget: Keys) -> None:
    """The file is read anew, as the user may have edited it meanwhile. A link is followed, and stays."""
    with locks.hold("config"):
        data, target = edited(file, project, budget)[0], Path(os.path.realpath(file))
        if target.exists() and not os.access(target, os.W_OK):
            raise Failure(f"{paths.shorten(target)} is read-only. Make it writable, or add the lines by hand.")
        target.parent.mkdir(parents=True, exist_ok=True)
        files.write_atomically(file, data, sync=True, rights=0o600)
        json_schema.save()


def _first_line(file: Path) -> bytes:
    """A config elsewhere may be shared, so it gets no path of this machine."""
    return json_schema.modeline().encode() if file == paths.default_config() else b""


def _is_only_change(before: Config, after: Config, project: Keys, budget: Keys, file: Path) -> bool:
    """With anchors and merges, an edit in one place can show in another."""
    new = structs.replace(
        load.parse(render({"projects": [project]}), file).projects[0], agent=before.agent, notify=before.notify
    )
    caps = structs.replace(before.budget, **budget)
    return after == structs.replace(before, projects=[*before.projects, new], budget=caps)


class _Unusual(Exception):
    """The value to change is an alias."""


class _Text:
    """A config's text, and where its nodes lie in it. Each edit returns new text."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._break = found[0] if (found := re.search(_BREAK, text)) else "\n"
        spaced = re.sub(r"(?<![^\r\n\ufeff])[ \xa0]+", lambda indent: " " * len(indent[0]), text)
        self._root: yaml.Node | None = yaml.compose(spaced, Loader=yaml.SafeLoader)
        tokens = list(yaml.scan(spaced, Loader=yaml.SafeLoader))
        self._dashes = [each.start_mark for each in tokens if isinstance(each, yaml.BlockEntryToken)]
        self._ends: list[int] = [each.end_mark.index for each in tokens if each.end_mark.index > each.start_mark.index]

    def with_project(self, project: Keys) -> str:
        if not (entry := _entry(self._root, "projects")):
            return self._with_key(self._root, "projects", [project])
        key, node = entry
        if not isinstance(node, yaml.CollectionNode) or not node.value:
            return self._with_value(self._root, key, node, [project])
        if isinstance(node, yaml.MappingNode):  # One project may be written without the list around it.
            return _Text(self._as_list(node)).with_project(project)
        if node.flow_style:
            return self._after_last_item(node, _json(project))
        first_dash = next(dash for dash in self._dashes if dash.index >= node.start_mark.index)  # Past any anchor.
        return self._below(node, render([project]), first_dash.column)

    def with_budget(self, name: str, value: float) -> str:
        if not (entry := _entry(self._root, "budget")):
            return self._with_key(self._root, "budget", {name: value})
        key, node = entry
        if not isinstance(node, yaml.MappingNode):
            return self._with_value(self._root, key, node, {name: value})
        if inner := _entry(node, name):
            return self._with_value(node, *inner, value)
        return self._with_key(node, name, value)

    def _with_key(self, mapping: yaml.Node | None, name: str, value: Any) -> str:
        if not isinstance(mapping, yaml.MappingNode):  # There are only comments so far.
            return self._insert_lines(self._text, len(self._text), render({name: value}))
        if mapping.flow_style:
            return self._after_last_item(mapping, f"{_json(name)}: {_json(value)}")
        return self._below(mapping, render({name: value}), mapping.value[0][0].start_mark.column)

    def _with_value(self, mapping: yaml.Node | None, key: yaml.Node, old: yaml.Node, value: Any) -> str:
        assert isinstance(mapping, yaml.MappingNode)
        head, rest = self._text[: old.start_mark.index], self._text[old.end_mark.index :]
        if mapping.flow_style or not _is_nested(value):
            return head + " " * head.endswith(":") + _json(value) + rest
        head = head.rstrip(" ")
        lines = _indented(render(value), key.start_mark.column + 2)
        return self._insert_lines(head + rest, _end_of_line(head + rest, len(head)), lines)

    def _as_list(self, mapping: yaml.MappingNode) -> str:
        start, end = mapping.start_mark.index, self._last_end(mapping.end_mark.index)
        body = self._text[start:end]
        listed = f"[{body}]" if mapping.flow_style else "- " + re.sub(rf"({_BREAK})(?=[^\r\n])", r"\1  ", body)
        return self._text[:start] + listed + self._text[end:]

    def _after_last_item(self, flow: yaml.Node, item: str) -> str:
        end = self._last_end(flow.end_mark.index - 1)
        separator = {"[": "", "{": "", ",": " "}.get(self._text[end - 1], ", ")
        return self._text[:end] + separator + item + self._text[end:]

    def _below(self, block: yaml.Node, lines: str, column: int) -> str:
        """After a block's last line, and after the comments that are indented as part of it."""
        end = _end_of_line(self._text, self._last_end(block.end_mark.index) - 1)
        comments = re.compile(rf"(?:[ \xa0]{{{column + 1},}}#[^\r\n]*(?:{_BREAK}|$))*").match(self._text, end)
        return self._insert_lines(self._text, comments.end() if comments else end, _indented(lines, column))

    def _insert_lines(self, text: str, at: int, lines: str) -> str:
        is_mid_line = text[:at].lstrip("\ufeff")[-1:] not in ("", "\n", "\r")
        return text[:at] + ("\n" * is_mid_line + lines).replace("\n", self._break) + text[at:]

    def _last_end(self, limit: int) -> int:
        """Where the last token before `limit` ends. A block's own end lies beyond the comments that follow it."""
        return max(end for end in self._ends if end <= limit)


def _entry(mapping: yaml.Node | None, name: str) -> tuple[yaml.Node, yaml.Node] | None:
    for key, value in mapping.value if isinstance(mapping, yaml.MappingNode) else []:
        if key.value == name:
            if value.start_mark.index < key.end_mark.index:
                raise _Unusual
            return key, value
    return None


def _end_of_line(text: str, at: int) -> int:
    found = re.compile(_BREAK).search(text, at)
    return found.end() if found else len(text)


def _codec(data: bytes) -> str:
    """One that takes the byte order mark for a character, and so writes back exactly what it read."""
    name = load.encoding_of(data).removesuffix("-sig")
    return name + ("-le" if data.startswith(codecs.BOM_LE) else "-be") if name in ("utf-16", "utf-32") else name


def _plain(text: str) -> str:
    return re.sub(r"(?m)^[ \xa0]+", lambda indent: " " * len(indent[0]), re.sub(_BREAK, "\n", text))


def _is_nested(value: object) -> bool:
    return isinstance(value, dict) or (isinstance(value, list) and any(isinstance(item, dict) for item in value))


def _inline(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_json, value))}]"
    bare = yaml.safe_dump({"key": value}, allow_unicode=True, width=sys.maxsize).removeprefix("key: ").rstrip("\n")
    return _json(value) if "\n" in bare else bare


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _indented(lines: str, columns: int) -> str:
    return textwrap.indent(lines, " " * columns)
