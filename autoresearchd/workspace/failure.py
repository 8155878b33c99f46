"""A command that failed, and the part of its output that is worth showing."""

from autoresearchd.base.text import one_line, printable, tail
from autoresearchd.process import child

_LINES_SHOWN = 25
_CHARACTERS_SHOWN = 2000
_LONGEST_COMMAND = 120


class CommandFailed(Exception):
    """A command exited with an error, or ran past its time limit."""

    def __init__(self, command: str, result: child.Result) -> None:
        self.command = command
        self.result = result
        self.summary = f"`{one_line(command, _LONGEST_COMMAND)}` {_how_it_ended(result)}"
        super().__init__(f"{self.summary}\n{last_lines(result.output)}".rstrip())


def last_lines(output: str) -> str:
    """Cut a command's output down to its end, in a form that is safe to print."""
    lines = printable(output).strip().split("\n")
    ending = "\n".join(lines[-_LINES_SHOWN:])
    return tail(ending, _CHARACTERS_SHOWN)


def _how_it_ended(result: child.Result) -> str:
    if result.timed_out:
        return "ran past the time limit"
    return f"exited with {result.code}"
