"""A child's output, as lines and as a bounded excerpt, with API keys blanked out."""

import re
from collections.abc import Callable, Iterable

KEPT_BYTES = 32 * 1024  # Of the start, and as much again of the end.
MOST_LINE_BYTES = 8 * 1024 * 1024

LineReader = Callable[[str], None]


class Excerpt:
    def __init__(self) -> None:
        self._head, self._tail, self._total = b"", b"", 0

    def add(self, data: bytes) -> None:
        room = KEPT_BYTES - len(self._head)
        self._head, self._tail = self._head + data[:room], (self._tail + data[room:])[-KEPT_BYTES:]
        self._total += len(data)

    def text(self) -> str:
        dropped = self._total - len(self._head) - len(self._tail)
        gap = f"\n[{dropped:,} bytes left out]\n".encode() if dropped else b""
        return (self._head + gap + self._tail).decode(errors="replace")


class Stream:
    """One pipe. Lines end at CR or LF. One that is too long is not passed on, so it is never read in part."""

    def __init__(self, excerpt: Excerpt, reader: LineReader | None, secrets: Iterable[bytes]) -> None:
        self._excerpt, self._reader, self._secrets = excerpt, reader, list(secrets)
        self._pending = bytearray()
        self._overlong = False

    def add(self, data: bytes) -> None:
        end = max(data.rfind(b"\n"), data.rfind(b"\r")) + 1
        if end:
            self._pending += data[:end]
            self.flush()
        self._pending += data[end:]
        if len(self._pending) > MOST_LINE_BYTES:
            self._excerpt.add(self._take())
            self._overlong = True

    def flush(self) -> None:
        data = self._take()
        self._excerpt.add(data)
        if self._reader:
            for line in filter(None, re.split("[\r\n]", data.decode(errors="replace"))[self._overlong :]):
                self._reader(line)
        self._overlong = False

    def _take(self) -> bytes:
        data, self._pending = bytes(self._pending), bytearray()
        for secret in self._secrets:
            data = data.replace(secret, b"[key]")
        return data
