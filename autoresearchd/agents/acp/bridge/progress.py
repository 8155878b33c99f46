"""Following what an agent says and does."""

from collections.abc import Callable

from acp import schema

from autoresearchd.base.text import one_line, tail

_MOST_TEXT = 200_000
_LONGEST_TITLE = 200
_VERBS = {"execute": "Run", "read": "Read", "edit": "Edit", "delete": "Delete"}

_ToolUpdate = schema.ToolCallStart | schema.ToolCallProgress


class Progress:
    def __init__(self, folder: str, on_activity: Callable[[str], None]) -> None:
        self._folder = folder
        self._on_activity = on_activity
        self._text = ""
        self._shown: set[str] = set()  # The ids of tool calls.
        self.last_text = ""
        self.was_answered = False
        self.is_using_tools = False  # If so, a further request is sure to follow.

    def take(self, update: object) -> None:
        if isinstance(update, schema.AgentThoughtChunk):
            self.was_answered = True
        elif isinstance(update, schema.AgentMessageChunk) and isinstance(update.content, schema.TextContentBlock):
            self.was_answered = True
            self.is_using_tools = False
            self._text = tail(self._text + update.content.text, _MOST_TEXT)
        elif isinstance(update, _ToolUpdate):
            self.was_answered = True
            self.is_using_tools = True
            self._end_message()
            self.last_text = ""  # What comes before a tool is no answer.
            self._show_tool(update)

    def end_turn(self) -> None:
        self._end_message()
        self.is_using_tools = False

    def _end_message(self) -> None:
        if text := self._text.strip():
            self.last_text = text
            self._on_activity(text)
        self._text = ""

    def _show_tool(self, update: _ToolUpdate) -> None:
        has_begun = update.status not in (None, "pending")  # Until then, its title may be only the tool's name.
        if has_begun and update.title and update.tool_call_id not in self._shown:
            self._shown.add(update.tool_call_id)
            self._on_activity(self._describe(update))

    def _describe(self, update: _ToolUpdate) -> str:
        subject = one_line(update.title or "", _LONGEST_TITLE)
        verb = _VERBS.get(update.kind or "")
        if not verb:
            return subject
        if update.kind != "execute" and update.locations:
            subject = update.locations[0].path.removeprefix(f"{self._folder}/")
        return f"{verb} {subject}"
