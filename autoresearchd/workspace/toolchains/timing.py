"""Which part of a run counts as its wall time."""


class Stopwatch:
    """Times one run of some commands: `feed` it each command's lines, and `stop` it after each command.

    This one counts all the time that the commands take. A toolchain's subclass may count only a part.
    """

    note: str | None = None  # Tells the agent which part counts, if not all does.

    def __init__(self) -> None:
        self.seconds = 0.0

    def feed(self, line: str) -> None:
        """Take a line that the running command printed."""

    def stop(self, command: str, seconds: float) -> None:
        """Count a command that has ended after `seconds` of wall time."""
        self.seconds += seconds

    def too_brief(self, seconds: float) -> str | None:
        """Return a warning if a run that counts for so little leaves nothing to gain."""
        return None
