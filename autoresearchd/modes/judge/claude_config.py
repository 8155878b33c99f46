"""Checks what can be checked of Claude Code's config without a model: front matter, and references to other files."""

import posixpath
import re
from collections.abc import Callable
from urllib.parse import unquote

import yaml

# Keys of the front matter that grant rights or start programs.
POWERS = ("allowed-tools", "permissionMode", "hooks", "mcpServers")
_LIMITS = ("tools", "disallowedTools")  # These only take rights away, so it is their loss that grants some.

# The lines between a first line of "---" and the next such line.
_FRONT_MATTER = re.compile(r"\A---[ \t]*\n(?P<yaml>.*?)^---[ \t]*$\n?", re.DOTALL | re.MULTILINE)
# description: Use this: always
_KEY_AND_VALUE = re.compile(r"^([\w-]+):[ \t]*(.*)", re.MULTILINE)
_NO_WRAPPING = 10**6  # A width of line that PyYAML never reaches.

# A fenced block, which may be left open, or `inline code`.
_CODE = re.compile(r"^[ \t]*(```+|~~~+).*?(?:^[ \t]*\1|\Z)|`[^`\n]+`", re.DOTALL | re.MULTILINE)
# The path in [text](notes/a.md#part "Title")
_LINK = re.compile(r"\]\(<?([^()\s<>#]+)[^()\n]*\)")
# The path in @rules/style.md
_IMPORT = re.compile(r"(?<!\S)@([\w~./-]+\.md)\b")
# Any word with an extension: scripts/check.py
_MENTION = re.compile(r"(?<![\w~./-])[\w~./-]{1,200}\.\w{1,8}")
# An absolute path, a URL, or a name with a variable or a wildcard in it.
_NOT_A_RELATIVE_PATH = re.compile(r"^[/~]|[:${}*\0]")
_SKILL = re.compile(r"skills/[^/]+/SKILL\.md")
_CONFIG_FOLDER = "~/.claude/"

Exists = Callable[[str], bool]


def problems(path: str, text: str, exists: Exists, existed: Exists) -> list[str]:
    """Lists what is wrong with one Markdown file of the config.

    `exists` tells whether a path of the config is there now, and `existed` whether it was there before the change.
    """
    text = _normalised(text)
    found = [f"{path}: {problem}" for problem in _front_matter_problems(path, text)]
    for target in sorted(_references(path, text, existed)):
        if not exists(target):
            found.append(f"{path} refers to {target}, which is not there")
    return found


def rights(text: str) -> dict[str, object]:
    """Returns the fields of a file's front matter that grant or limit rights."""
    fields = _fields(_normalised(text))
    return {key: value for key, value in fields.items() if key in POWERS + _LIMITS}


def always_loaded(pages: dict[str, str]) -> str:
    """Returns the text that Claude Code puts into every session. `pages` has the config's Markdown files, by path."""
    pages = {path: _normalised(text) for path, text in pages.items()}
    whole = {path for path, text in pages.items() if _is_loaded_whole(path, text)}
    for path in list(whole):
        whole |= _resolve_all(path, _IMPORT.findall(_CODE.sub("", pages[path])))
    parts = [pages[path] for path in whole if path in pages]
    for path, text in pages.items():
        if _SKILL.fullmatch(path) or path.startswith(("agents/", "commands/")):
            parts.append(f"{path} {_fields(text).get('description', '')}")
    return "\n".join(parts)


def _is_loaded_whole(path: str, text: str) -> bool:
    """A rule with `paths` is loaded only when one of those files is read."""
    return path == "CLAUDE.md" or (path.startswith("rules/") and "paths" not in _fields(text))


def without_powers(text: str) -> str:
    """Removes the `POWERS` from a file's front matter. That is written anew, so that no spelling of a key gets past."""
    text = _normalised(text)
    front_matter = _FRONT_MATTER.match(text)
    if not front_matter:
        return text
    harmless = {key: value for key, value in _fields(text).items() if key not in POWERS}
    written = yaml.safe_dump(harmless, sort_keys=False, allow_unicode=True, width=_NO_WRAPPING)
    body = text[front_matter.end() :]
    return f"---\n{written}---\n{body}"


def _front_matter_problems(path: str, text: str) -> list[str]:
    if not _has_meaningful_front_matter(path):
        return []
    found = []
    front_matter = _FRONT_MATTER.match(text)
    if not front_matter and text.startswith("---\n"):
        found.append("its front matter is never closed with ---")
    elif front_matter and _yaml_mapping(front_matter["yaml"]) is None:
        found.append("its front matter is not valid YAML with keys and values")
    fields = _fields(text)
    for key in _required_keys(path):
        value = fields.get(key)
        if not isinstance(value, str) or not value.strip():
            found.append(f"its front matter has no `{key}`")
    return found


def _has_meaningful_front_matter(path: str) -> bool:
    return bool(_SKILL.fullmatch(path)) or path.startswith(("agents/", "commands/", "rules/"))


def _required_keys(path: str) -> list[str]:
    if path.startswith("agents/"):
        return ["name", "description"]
    if _SKILL.fullmatch(path):
        return ["description"]
    return []


def _fields(text: str) -> dict[str, object]:
    """Reads a file's front matter as Claude Code does, which forgives more than YAML: a colon in a description, say."""
    front_matter = _FRONT_MATTER.match(text)
    if not front_matter:
        return {}
    if fields := _yaml_mapping(front_matter["yaml"]):
        return fields
    return dict(_KEY_AND_VALUE.findall(front_matter["yaml"]))


def _yaml_mapping(text: str) -> dict[str, object] | None:
    """Returns the keys and values that the text holds, or None if it is not valid YAML of that form."""
    try:
        value = yaml.safe_load(text)
    except Exception:  # On a tag such as `!!bool maybe`, PyYAML lets any error of its own code through.
        return None
    if value is None:
        return {}
    if isinstance(value, dict):
        return value
    return None


def _references(path: str, text: str, existed: Exists) -> set[str]:
    """Returns the paths in the config that a file links to, imports or mentions."""
    prose = _CODE.sub("", text)
    names = _LINK.findall(prose)
    if path == "CLAUDE.md" or path.startswith("rules/"):
        names += _IMPORT.findall(prose)
    linked = _resolve_all(path, [unquote(name) for name in names])
    mentioned = _resolve_all(path, _MENTION.findall(text))
    # A path that is merely mentioned may be an example, so it counts only if it once existed.
    return linked | {target for target in mentioned if existed(target)}


def _resolve_all(source: str, names: list[str]) -> set[str]:
    targets = [_resolve(source, name) for name in names]
    return {target for target in targets if target}


def _resolve(source: str, name: str) -> str | None:
    """Returns the path in the config that a name in the file `source` stands for, if it stands for one."""
    if name.startswith(_CONFIG_FOLDER):
        return posixpath.normpath(name.removeprefix(_CONFIG_FOLDER))
    is_plain_word = "." not in name and "/" not in name
    if is_plain_word or _NOT_A_RELATIVE_PATH.search(name):
        return None
    folder = posixpath.dirname(source)
    target = posixpath.normpath(posixpath.join(folder, name))
    if target.startswith(".."):
        return None
    return target


def _normalised(text: str) -> str:
    """Drops a byte order mark and Windows line ends, either of which would hide the front matter."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n")
