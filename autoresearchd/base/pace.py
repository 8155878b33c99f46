"""How long a loop may sleep."""

import time


class Pace:
    """The longer nothing has happened, the less often it pays to look."""

    def __init__(self, shortest: float, longest: float) -> None:
        self._shortest, self._longest = shortest, longest
        self._seen: object = None
        self._since = time.monotonic()

    def after(self, seen: object) -> float:
        """`seen` changes whenever something happens."""
        if seen != self._seen:
            self._seen, self._since = seen, time.monotonic()
        return min(max((time.monotonic() - self._since) / 10, self._shortest), self._longest)
