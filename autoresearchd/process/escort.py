"""What the runner of a command asks of something that attends it while it runs."""

import math


class Escort:
    """Attends the commands of one run, one after the other. This one does nothing; a subclass watches or steers."""

    is_alone = True  # No other run of ours shares the machine.
    core: int | None = None  # The commands are pinned to it, and it is kept busy until `leave` returns.

    def join(self) -> None:
        """Called before a command starts."""

    def attend(self, pid: int) -> float:
        """Called while the command runs. Returns within how many seconds to call again."""
        return math.inf

    def gives_up(self) -> bool:
        """Whether the command is to be killed, as if its time were up."""
        return False

    def leave(self, wall_seconds: float, cpu_seconds: float) -> float:
        """Called when the command has ended. Returns the time that it counts as having taken."""
        return wall_seconds


NO_ESCORT = Escort()
