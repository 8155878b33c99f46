"""An agent's program may stay on after its last word. It is given a moment to save its conversation, and no more."""

import time

_PATIENCE_SECONDS = 10


class Lingering:
    def __init__(self) -> None:
        self._since: float | None = None
        self.was_stopped = False  # If so, the run has finished, though its process was interrupted.

    def begin(self) -> None:
        self._since = time.monotonic()

    def cancel(self) -> None:
        """Stop the countdown, as the agent has more to say after all."""
        self._since = None

    def is_overdue(self) -> bool:
        """Whether to stop it. The caller does so."""
        if self._since is not None and time.monotonic() - self._since > _PATIENCE_SECONDS:
            self.was_stopped = True
        return self.was_stopped
