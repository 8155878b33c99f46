"""A worker's end of the bridge: starting it, and reading what it says."""

import os
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import msgspec

from autoresearchd.agents.acp.messages import Activity, Order, Outcome
from autoresearchd.base import environment
from autoresearchd.base.text import tail
from autoresearchd.process import child

_BRIDGE = [sys.executable, "-X", "utf8", "-P", "-m", "autoresearchd.agents.acp.bridge"]
_GRACE_SECONDS = 10  # For the agent to answer a cancellation, and to save its conversation.
_MOST_OUTPUT = 64_000


def carry_out(order: Order, seconds: float, on_activity: Callable[[str], None]) -> tuple[Outcome | None, child.Result]:
    """Run the bridge to its end. There is no outcome if it was killed."""
    listener = _Listener(on_activity)
    result = child.run(
        _BRIDGE,
        # The bridge is outside the sandbox, so neither its folder nor its PYTHONPATH may lead into the worktree.
        cwd=Path("/"),
        env=os.environ | {environment.OWNER: order.env[environment.OWNER]},
        seconds=seconds,
        grace=_GRACE_SECONDS,
        stdin=msgspec.json.encode(order).decode(),
        on_stdout=listener.feed,
        on_stderr=listener.keep,
    )
    return listener.outcome, replace(result, output=listener.output)


class _Listener:
    def __init__(self, on_activity: Callable[[str], None]) -> None:
        self._on_activity = on_activity
        self.outcome: Outcome | None = None
        self.output = ""  # What the agent did, and what it wrote to stderr.

    def feed(self, line: str) -> None:
        try:
            message = msgspec.json.decode(line, type=Activity | Outcome)
        except msgspec.DecodeError:
            self.keep(line)
            return
        if isinstance(message, Outcome):
            self.outcome = message
        else:
            self.keep(message.text)
            if not message.text.startswith(("{", "```")):  # That is the answer.
                self._on_activity(message.text)

    def keep(self, line: str) -> None:
        self.output = tail(f"{self.output}{line}\n", _MOST_OUTPUT)
