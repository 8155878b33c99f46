"""Keeps a command's output, so that its errors and its count of tests can be read from it."""

_MOST_BYTES = 32 * 1024 * 1024
_LONGEST_LINE = 2000
_OVERHEAD_OF_A_LINE = 64  # About the bytes that Python needs for a string, beside its characters.


class Transcript:
    """The lines of an output, in bounded memory."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.is_whole = True
        self._size = 0

    def feed(self, line: str) -> None:
        line = line[:_LONGEST_LINE]
        self.lines.append(line)
        self._size += _size(line)
        if self._size > _MOST_BYTES:
            self._drop_third_quarter()

    def _drop_third_quarter(self) -> None:
        """Makes room where least is lost: the first errors are at the start, and the summary is at the end."""
        start = len(self.lines) // 2
        end = len(self.lines) * 3 // 4
        self._size -= sum(_size(line) for line in self.lines[start:end])
        del self.lines[start:end]
        self.is_whole = False


def _size(line: str) -> int:
    return len(line) + _OVERHEAD_OF_A_LINE
