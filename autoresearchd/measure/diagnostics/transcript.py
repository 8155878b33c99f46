"""A command's output, kept for reading its errors and its count of tests."""

_MOST_BYTES, _LONGEST_LINE, _BYTES_A_LINE = 32 * 1024 * 1024, 2000, 64


class Transcript:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.is_whole = True
        self._size = 0

    def feed(self, line: str) -> None:
        self.lines.append(line[:_LONGEST_LINE])
        self._size += _size(self.lines[-1])
        if self._size > _MOST_BYTES:  # The first errors are at the start, and the summary at the end.
            middle = slice(len(self.lines) // 2, len(self.lines) * 3 // 4)
            self._size -= sum(map(_size, self.lines[middle]))
            del self.lines[middle]
            self.is_whole = False


def _size(line: str) -> int:
    return len(line) + _BYTES_A_LINE
