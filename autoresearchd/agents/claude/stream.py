"""Following a run of Claude Code. Only structured events count: text that merely mentions a limit is text."""

import time
from collections.abc import Callable
from pathlib import Path

from autoresearchd.agents.claude import events
from autoresearchd.agents.lingering import Lingering
from autoresearchd.claude_code import context_windows, subscription
from autoresearchd.friction.model import Action

_MOST_ACTIONS = 10
_OVERAGE_PAUSE_SECONDS = 3600  # If Claude Code does not say when the plan resets.
_SUBJECT_KEYS = ("file_path", "command", "pattern", "query", "skill")  # The arguments that say what a tool is used on.


class Stream:
    """Follows the events of one run, and passes on its activity and its cost as they come."""

    def __init__(
        self, folder: Path, on_activity: Callable[[str], None], on_cost: Callable[[float], None], chosen_model: str = ""
    ) -> None:
        self._folder = folder
        self._on_activity = on_activity
        self._on_cost = on_cost
        self._chosen_model = chosen_model
        self._cost_usd = 0.0
        self.model = ""  # The full name of the one that runs.
        self.result: events.Result | None = None
        self.error: str | None = None  # The name of the API error that the last message stands for.
        self.last_text = ""
        self.actions: list[Action] = []  # The first few.
        self.overage = False  # Requests are being paid for, on top of the plan.
        self.lingering = Lingering()

    def must_stop(self) -> bool:
        return self.overage or self.lingering.is_overdue()

    def feed(self, line: str) -> None:
        match events.parse(line):
            case events.System(subtype="init") as start:
                self.model = start.model
            case events.Assistant() as message:
                self._on_message(message)
            case events.RateLimit(quota):
                self._on_quota(quota)
            case events.Result() as result:
                self._on_result(result)

    def _on_result(self, result: events.Result) -> None:
        if not self.lingering.was_stopped:  # It answers our signal with one more, which is an error.
            self.result = result
            self.lingering.begin()
        if result.cost_usd is not None:
            self._cost_usd = max(self._cost_usd, result.cost_usd)
            self._on_cost(self._cost_usd)
        for model, usage in result.models.items():
            context_windows.note(model, usage.window_tokens)

    def _on_quota(self, quota: events.Quota) -> None:
        """Tell the gate how much of the plan is left. It must know at once, so that no other project starts."""
        for name, window in quota.windows.items():
            subscription.note_window(name, 100 * window.utilization, window.resets_at)

        resets = quota.resets_at
        if quota.is_overage:
            self.overage = True
            if not subscription.is_to_come(resets):
                resets = time.time() + _OVERAGE_PAUSE_SECONDS
        elif quota.status != "rejected":
            return
        # A refusal with no reset is dropped: the server is merely busy.
        subscription.note_limit(str(quota.rate_limit_type), self._chosen_model, resets, overage=quota.is_overage)

    def _on_message(self, event: events.Assistant) -> None:
        self.lingering.cancel()
        self.error = event.error
        for block in event.message.content:
            if block.type == "text":
                self.last_text = block.text
                self._on_activity(block.text)
            elif block.type == "tool_use" and block.name != "StructuredOutput":
                activity = f"{block.name} {_subject(block)}"
                self._on_activity(activity.replace(f"{self._folder}/", ""))
                if len(self.actions) < _MOST_ACTIONS:
                    self.actions.append(Action(block.name, _subject(block)))


def _subject(tool_use: events.Block) -> str:
    for key in _SUBJECT_KEYS:
        if key in tool_use.input:
            return str(tool_use.input[key])
    return ""
