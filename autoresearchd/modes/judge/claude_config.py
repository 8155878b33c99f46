"""What can be checked of Claude Code's config without a model: front matter, and references to other files."""

import posixpath
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from urllib.parse import unquote

import yaml

# Keys of the front matter that grant rights or start programs.
POWERS = ("allowed-tools", "permissionMode", "hooks", "mcpServers")
_LIMITS = ("tools", "disallowedTools")  # These only take rights away, so it is their loss that grants some.

_FRONT = re.compile(r"\A---[ \t]*\n(.*?)^---[ \t]*$\n?", re.DOTALL | re.MULTILINE)
_CODE = re.compile(r"^[ \t]*(```+|~~~+).*?(?:^[ \t]*\1|\Z)|`[^`\n]+`", re.DOTALL | re.MULTILINE)
_LINK = re.compile(r"\]\(<?([^()\s<>#]+)[^()\n]*\)")
_IMPORT = re.compile(r"(?<!\S)@([\w~./-]+\.md)\b")
_MENTION = re.compile(r"(?<![\w~./-])[\w~./-]{1,200}\.\w{1,8}")

Exists = Callable[[str], bool]


def problems(path: str, text: str, exists: Exists, existed: Exists) -> list[str]:
    """Of one Markdown file. A path that is merely mentioned may be an example, so it counts only if it once existed."""
    text = _plain(text)
    found = [f"{path}: {problem}" for problem in _front_matter_problems(path, text)]
    prose = _CODE.sub("", text)
    imports = _IMPORT.findall(prose) if path == "CLAUDE.md" or path.startswith("rules/") else []
    linked = {target for name in [*_LINK.findall(prose), *imports] if (target := _resolve(path, unquote(name)))}
    mentioned = {target for name in _MENTION.findall(text) if (target := _resolve(path, name)) and existed(target)}
    return found + [
        f"{path} refers to {target}, which is not there" for target in sorted(linked | mentioned) if not exists(target)
    ]


def rights(text: str) -> dict[str, object]:
    return {key: value for key, value in _fields(_plain(text)).items() if key in POWERS + _LIMITS}


def without_powers(text: str) -> str:
    """Front matter is written anew, so that no spelling of a key gets past."""
    text = _plain(text)
    if not (front := _FRONT.match(text)):
        return text
    fields = {key: value for key, value in _fields(text).items() if key not in POWERS}
    return f"---\n{yaml.safe_dump(fields, sort_keys=False, allow_unicode=True, width=10**6)}---\n{text[front.end() :]}"


def _front_matter_problems(path: str, text: str) -> Iterator[str]:
    is_skill, is_agent = re.fullmatch(r"skills/[^/]+/SKILL\.md", path), path.startswith("agents/")
    if not (is_skill or is_agent or path.startswith(("commands/", "rules/"))):
        return
    front = _FRONT.match(text)
    if front is None and text.startswith("---\n"):
        yield "its front matter is never closed with ---"
    elif front and _strictly(front[1]) is None:
        yield "its front matter is not valid YAML with keys and values"
    fields = _fields(text)
    for key in ("name", "description") if is_agent else ("description",) if is_skill else ():
        if not isinstance(value := fields.get(key), str) or not value.strip():
            yield f"its front matter has no `{key}`"


def _fields(text: str) -> dict[str, object]:
    """Claude Code forgives what YAML does not, such as a colon in a description."""
    front = found[1] if (found := _FRONT.match(text)) else ""
    return _strictly(front) or dict(re.findall(r"(?m)^([\w-]+):[ \t]*(.*)", front))


def _strictly(front: str) -> dict[str, object] | None:
    with suppress(Exception):  # On a tag such as `!!bool maybe`, PyYAML lets any error of its own code through.
        fields = yaml.safe_load(front)
        return fields if isinstance(fields, dict) else {} if fields is None else None
    return None


def _resolve(source: str, name: str) -> str | None:
    """The path in the config that a name stands for, if it stands for one."""
    if name.startswith("~/.claude/"):
        return posixpath.normpath(name.removeprefix("~/.claude/"))
    if re.search(r"^[/~]|[:${}*\0]", name) or not re.search(r"[./]", name):
        return None
    target = posixpath.normpath(posixpath.join(posixpath.dirname(source), name))
    return None if target.startswith("..") else target


def _plain(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n")
