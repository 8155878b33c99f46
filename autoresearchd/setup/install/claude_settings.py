"""Our entries in Claude Code's settings.json. Everything else in it stays as it is."""

import json
import re
from pathlib import Path
from typing import Any

from autoresearchd.base import paths
from autoresearchd.base.errors import Failure
from autoresearchd.setup.install import calls
from autoresearchd.setup.install.calls import Call, Verb

_EVENT = "SessionStart"
_SOURCES = "startup|resume|clear"
_HOOK_TIMEOUT_SECONDS = 10

_FIRST_INDENT = re.compile(rb"\n([ \t]+)\S")
_USUAL_INDENT = "  "


class Settings:
    """The file, read into `data`. The methods change only that: `content` gives what to write back.

    Claude Code keeps a list of groups for each event, and each group has a list of entries under "hooks".
    """

    def __init__(self) -> None:
        self.file = paths.claude_dir() / "settings.json"
        self._original: bytes | None = None
        if self.file.exists():
            self._original = self.file.read_bytes()
        self.data = self._parse()

    def content(self) -> bytes | None:
        """The file as it should be now: byte for byte the same if nothing has changed."""
        if self.data == self._parse():
            return self._original
        text = json.dumps(self.data, indent=self._indent(), ensure_ascii=False)
        return text.encode(errors="backslashreplace") + b"\n"

    def are_hooks_disabled(self) -> bool:
        return bool(self.data.get("disableAllHooks"))

    def hook(self) -> Call | None:
        for entry in self._entries():
            if call := _hook_call(entry):
                return call
        return None

    def has_users_hook(self) -> bool:
        """Whether the user calls our hook as part of a longer command, which is theirs to change."""
        theirs = [entry for entry in self._entries() if not _hook_call(entry)]
        return any(calls.contains_hook(_command_of(entry)) for entry in theirs)

    def add_hook(self, config: Path) -> None:
        """Have the hook called exactly once. An entry of ours that is there already is brought up to date."""
        command = calls.hook_command(config)
        ours = [entry for entry in self._entries() if _hook_call(entry)]
        if ours:
            ours[0]["command"] = command
            self.remove_hook(but=ours[0])
        elif not self.has_users_hook():
            entry = {"type": "command", "command": command, "timeout": _HOOK_TIMEOUT_SECONDS}
            events = self.data.setdefault("hooks", {})
            groups = events.setdefault(_EVENT, [])
            groups.append({"matcher": _SOURCES, "hooks": [entry]})

    def remove_hook(self, but: object = None) -> None:
        """Remove our entries, except `but`. A list or an object goes too if it held nothing else."""
        for group in list(self._groups()):
            entries = group.get("hooks", [])
            kept = [entry for entry in entries if entry is but or not _hook_call(entry)]
            if kept:
                group["hooks"] = kept
            elif entries:
                self._remove_group(group)

    def status_line(self) -> Call | None:
        return calls.parse(_command_of(self.data.get("statusLine")), Verb.STATUS_LINE)

    def add_status_line(self) -> None:
        """Put in our status line. The user's own command becomes its argument, and is kept nowhere else."""
        entry = self.data.get("statusLine") or {"type": "command"}
        if not isinstance(entry, dict) or entry.get("type") != "command":
            raise self._refusal("has a `statusLine` that is not a command, so it cannot be wrapped")
        theirs: str | None = _command_of(entry)
        if ours := self.status_line():
            theirs = ours.value
        self.data["statusLine"] = entry | {"command": calls.status_line_command(theirs)}

    def remove_status_line(self) -> None:
        """Take out our status line, and put back the command that it wrapped."""
        ours = self.status_line()
        if ours is None:
            return
        if ours.value:
            self.data["statusLine"]["command"] = ours.value
        else:
            del self.data["statusLine"]

    def _groups(self) -> list[dict[str, Any]]:
        groups: list[dict[str, Any]] = self.data.get("hooks", {}).get(_EVENT, [])
        return groups

    def _entries(self) -> list[Any]:
        entries = []
        for group in self._groups():
            entries += group.get("hooks", [])
        return entries

    def _remove_group(self, group: dict[str, Any]) -> None:
        events = self.data["hooks"]
        events[_EVENT].remove(group)
        if not events[_EVENT]:
            del events[_EVENT]
        if not events:
            del self.data["hooks"]

    def _indent(self) -> str:
        if found := _FIRST_INDENT.search(self._original or b""):
            return found[1].decode()
        return _USUAL_INDENT

    def _parse(self) -> dict[str, Any]:
        try:
            data = _strict_json(self._original or b"")
        except (ValueError, RecursionError) as error:
            raise self._refusal(f"is not valid JSON: {error}") from None
        if not isinstance(data, dict):
            raise self._refusal("is not a JSON object")
        if not _are_hooks_well_formed(data.get("hooks", {})):
            raise self._refusal(f'has `hooks` that are not of the form {{"{_EVENT}": [{{"hooks": [...]}}]}}')
        return data

    def _refusal(self, cause: str) -> Failure:
        return Failure(f"{paths.shorten(self.file)} {cause}. Nothing was changed. Correct it, then try again.")


def _hook_call(entry: object) -> Call | None:
    return calls.parse(_command_of(entry), Verb.HOOK)


def _command_of(entry: object) -> str:
    match entry:
        case {"command": str(command)}:
            return command
    return ""


def _are_hooks_well_formed(events: object) -> bool:
    if not isinstance(events, dict):
        return False
    groups = events.get(_EVENT, [])
    return isinstance(groups, list) and all(_is_group(group) for group in groups)


def _is_group(group: object) -> bool:
    return isinstance(group, dict) and isinstance(group.get("hooks", []), list)


def _strict_json(content: bytes) -> object:
    """Parse JSON, and raise ValueError for what could not be written back. A blank file is an empty object."""
    text = content.decode("utf-8-sig")
    if not text.strip():
        return {}
    return json.loads(text, object_pairs_hook=_refuse_repeated_keys, parse_constant=_refuse_constant)


def _refuse_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    keys = [key for key, _ in pairs]
    if len(set(keys)) < len(keys):  # Writing the file back would drop one of the values.
        repeated = max(keys, key=keys.count)
        raise ValueError(f"the key {repeated!r} appears twice")
    return dict(pairs)


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not a JSON value")
