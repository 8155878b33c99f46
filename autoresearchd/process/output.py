"""A child's output, as lines and as a bounded excerpt, with API keys blanked out."""

import re
from collections.abc import Callable, Iterable

KEPT_BYTES = 32 * 1024  # Of the start, and as much again of the end.
MOST_LINE_BYTES = 8 * 1024 * 1024

_LINE_BREAK = re.compile("[\r\n]")

LineReader = Callable[[str], None]


class Excerpt:
    """The start and the end of an output of any length."""

    def __init__(self) -> None:
        self._head = b""
        self._tail = b""
        self._total = 0

    def add(self, data: bytes) -> None:
        room = KEPT_BYTES - len(self._head)
        self._head += data[:room]
        self._tail = (self._tail + data[room:])[-KEPT_BYTES:]
        self._total += len(data)

    def text(self) -> str:
        dropped = self._total - len(self._head) - len(self._tail)
        gap = b""
        if dropped:
            gap = f"\n[{dropped:,} bytes left out]\n".encode()
        return (self._head + gap + self._tail).decode(errors="replace")


class Stream:
    """One pipe. Lines end at CR or LF. One that is too long is not passed on, so it is never read in part."""

    def __init__(
        self,
        excerpt: Excerpt,
        reader: LineReader | None,
        secrets: Iterable[bytes],
        on_bytes: Callable[[bytes], None] | None = None,
    ) -> None:
        """`on_bytes` gets all of it as it came, blank lines too."""
        self._on_bytes = on_bytes
        self._excerpt = excerpt
        self._reader = reader
        self._secrets = list(secrets)
        self._pending = bytearray()
        self._is_in_overlong_line = False

    def add(self, data: bytes) -> None:
        """Pass on the lines that `data` completes, and keep the rest for later."""
        if self._on_bytes:
            self._on_bytes(data)
        end = max(data.rfind(b"\n"), data.rfind(b"\r")) + 1
        if end:
            self._pending += data[:end]
            self.flush()
        self._pending += data[end:]
        if len(self._pending) > MOST_LINE_BYTES:
            self._excerpt.add(self._take_pending())
            self._is_in_overlong_line = True

    def flush(self) -> None:
        """Pass on all that was kept, even if its last line has no end."""
        data = self._take_pending()
        self._excerpt.add(data)
        if self._reader:
            for line in self._whole_lines(data):
                self._reader(line)
        self._is_in_overlong_line = False

    def _whole_lines(self, data: bytes) -> list[str]:
        lines = _LINE_BREAK.split(data.decode(errors="replace"))
        if self._is_in_overlong_line:
            del lines[0]
        return [line for line in lines if line]

    def _take_pending(self) -> bytes:
        data = bytes(self._pending)
        self._pending.clear()
        for secret in self._secrets:
            data = data.replace(secret, b"[key]")
        return data
