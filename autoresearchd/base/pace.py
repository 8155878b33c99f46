"""How long a loop may sleep."""

import time

_QUIET_PER_SLEEP = 10  # A loop sleeps for a tenth of the time that it has been quiet.


class Pace:
    """Lets a polling loop sleep longer, the longer nothing has happened."""

    def __init__(self, shortest: float, longest: float) -> None:
        self._shortest = shortest
        self._longest = longest
        self._seen: object = None
        self._quiet_since = time.monotonic()

    def after(self, seen: object) -> float:
        """The seconds to sleep now. `seen` is any value that changes whenever something happens."""
        if seen != self._seen:
            self._seen = seen
            self._quiet_since = time.monotonic()
        quiet_for = time.monotonic() - self._quiet_since
        seconds = max(quiet_for / _QUIET_PER_SLEEP, self._shortest)
        return min(seconds, self._longest)
