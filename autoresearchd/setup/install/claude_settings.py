"""Our entries in Claude Code's settings.json. Everything else in it stays as it is."""

import json
import os
import re
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autoresearchd.base import paths, spawn
from autoresearchd.base.errors import Failure

_EVENT = "SessionStart"
_SOURCES = "startup|resume|clear"
_SECONDS = 10

_WORD = r"""(?:'[^']*'|"[^"]*"|[^\s'"&|;<>()])+"""
_CALL = re.compile(
    rf"(?:CLAUDE_CONFIG_DIR={_WORD} )?(?P<program>{_WORD})(?P<module>(?: -X utf8)?(?: -P)? -m autoresearchd)?"
    rf" (?P<verb>hook|statusline)(?: --(?:config|wrap) (?P<value>{_WORD}))?"
)


@dataclass(frozen=True)
class Call:
    """A shell command that runs this program and nothing else."""

    program: str
    value: str | None  # Of its one option.

    @classmethod
    def of(cls, entry: object, verb: str) -> "Call | None":
        found = _CALL.fullmatch(_command_of(entry).strip())
        if not found or found["verb"] != verb:
            return None
        program, value = _unquoted(found["program"]), found["value"] and _unquoted(found["value"])
        return cls(program, value) if found["module"] or Path(program).name == "autoresearchd" else None


class Settings:
    def __init__(self) -> None:
        self.file = paths.claude_dir() / "settings.json"
        self._bytes = self.file.read_bytes() if self.file.exists() else None
        self.data = self._parse()

    def content(self) -> bytes | None:
        """The file as it should be now: byte for byte the same if nothing has changed."""
        if self.data == self._parse():
            return self._bytes
        indent = re.search(rb"\n([ \t]+)\S", self._bytes or b"")
        text = json.dumps(self.data, indent=indent[1].decode() if indent else 2, ensure_ascii=False)
        return text.encode(errors="backslashreplace") + b"\n"

    def hook(self) -> Call | None:
        return next((call for entry in self._hooks() if (call := Call.of(entry, "hook"))), None)

    def has_own_hook(self) -> bool:
        """Whether the user calls our hook as part of a longer command, which is theirs to change."""
        others = [_command_of(entry) for entry in self._hooks() if not Call.of(entry, "hook")]
        return any(re.search(r"""\bautoresearchd['"]? (--config \S+ )?hook\b""", command) for command in others)

    def add_hook(self, config: Path) -> None:
        command = _own("hook", *(() if config == paths.default_config() else ("--config", str(config))))
        if ours := [entry for entry in self._hooks() if Call.of(entry, "hook")]:
            ours[0]["command"] = command
            self.remove_hook(but=ours[0])
        elif not self.has_own_hook():
            group = {"matcher": _SOURCES, "hooks": [{"type": "command", "command": command, "timeout": _SECONDS}]}
            self.data.setdefault("hooks", {}).setdefault(_EVENT, []).append(group)

    def remove_hook(self, but: object = None) -> None:
        """A list or object goes too if it held nothing else."""
        for group in list(self._groups()):
            kept = [entry for entry in group.get("hooks", []) if entry is but or not Call.of(entry, "hook")]
            if kept:
                group["hooks"] = kept
            elif group.get("hooks"):
                self._groups().remove(group)
                if not self._groups():
                    del self.data["hooks"][_EVENT]
                if not self.data["hooks"]:
                    del self.data["hooks"]

    def status_line(self) -> Call | None:
        return Call.of(self.data.get("statusLine"), "statusline")

    def add_status_line(self) -> None:
        """The user's own command becomes an argument of ours, so that it is never kept anywhere else."""
        entry = self.data.get("statusLine") or {"type": "command"}
        if not isinstance(entry, dict) or entry.get("type") != "command":
            raise self._refusal("has a `statusLine` that is not a command, so it cannot be wrapped")
        theirs = ours.value if (ours := self.status_line()) else _command_of(entry)
        self.data["statusLine"] = entry | {"command": _own("statusline", *(("--wrap", theirs) if theirs else ()))}

    def remove_status_line(self) -> None:
        if (ours := self.status_line()) and ours.value:
            self.data["statusLine"]["command"] = ours.value
        elif ours:
            del self.data["statusLine"]

    def _groups(self) -> list[dict[str, Any]]:
        groups: list[dict[str, Any]] = self.data.get("hooks", {}).get(_EVENT, [])
        return groups

    def _hooks(self) -> list[Any]:
        return [entry for group in self._groups() for entry in group.get("hooks", [])]

    def _parse(self) -> dict[str, Any]:
        try:
            text = (self._bytes or b"").decode("utf-8-sig")
            data = json.loads(text if text.strip() else "{}", object_pairs_hook=_unique, parse_constant=_no_constant)
        except (ValueError, RecursionError) as error:
            raise self._refusal(f"is not valid JSON: {error}") from None
        if not isinstance(data, dict):
            raise self._refusal("is not a JSON object")
        hooks = data.get("hooks", {})
        groups = hooks.get(_EVENT, []) if isinstance(hooks, dict) else None
        if not isinstance(groups, list) or not all(_is_group(group) for group in groups):
            raise self._refusal(f'has `hooks` that are not of the form {{"{_EVENT}": [{{"hooks": [...]}}]}}')
        return data

    def _refusal(self, cause: str) -> Failure:
        return Failure(f"{paths.shorten(self.file)} {cause}. Nothing was changed. Correct it, then try again.")


def _own(*arguments: str) -> str:
    folder = f"CLAUDE_CONFIG_DIR={shlex.quote(str(paths.claude_dir()))} " if os.environ.get("CLAUDE_CONFIG_DIR") else ""
    return folder + shlex.join(spawn.own_command(*arguments))


def _command_of(entry: object) -> str:
    command = entry.get("command") if isinstance(entry, dict) else None
    return command if isinstance(command, str) else ""


def _unquoted(word: str) -> str:
    try:
        return "".join(shlex.split(word))
    except ValueError:
        return word


def _is_group(group: object) -> bool:
    return isinstance(group, dict) and isinstance(group.get("hooks", []), list)


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Writing the file back would drop one of two values for a key."""
    keys = [key for key, _ in pairs]
    if len(set(keys)) < len(keys):
        raise ValueError(f"the key {max(keys, key=keys.count)!r} appears twice")
    return dict(pairs)


def _no_constant(name: str) -> None:
    raise ValueError(f"{name} is not a JSON value")
