"""How a run that had the machine to itself spent its time."""

from msgspec import Struct


class Usage(Struct, frozen=True):
    """Other work on the machine stretches `wall`, but hardly the rest. The fields' names are stored in files."""

    wall: float  # Seconds.
    cpu: float  # Seconds, of all its threads.
    waited: float  # Seconds in which none of its threads wanted to run: it slept, or waited for I/O.
    cores: float  # How many cores it could keep busy, on average, while it did not wait. At least 1.
    parallel: float  # For what share of that time it could keep more than one busy.

    @property
    def undisturbed(self) -> float:
        """The seconds that it would have taken on a quiet machine."""
        seconds = self.waited + self.cpu / self.cores
        return min(seconds, self.wall) or self.wall  # CPU time may be rounded to 0.
