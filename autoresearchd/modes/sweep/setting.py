"""Finding a parameter's value in its file, and replacing it without changing another byte."""

import re
from bisect import bisect_left

from autoresearchd.base.errors import Blocked
from autoresearchd.base.text import count, one_line
from autoresearchd.config.schema import Parameter

_BYTE_ORDER_MARK = "\ufeff"
_TYPE_ANNOTATION = re.compile(r":\s*\w+\s*=")
_WORD = re.compile(r"[^\W\d][\w.-]*")


class Setting:
    """A parameter, with the content of its file."""

    def __init__(self, parameter: Parameter, content: bytes) -> None:
        self.parameter = parameter
        self._text = content.decode(errors="surrogateescape")

    @property
    def value(self) -> str:
        start, end = self._span()
        return self._text[start:end]

    @property
    def name(self) -> str:
        """The last word on the line before the value, which is mostly the parameter's name, and its file."""
        start, _ = self._span()
        before = self._text[:start].rpartition("\n")[2]
        words = _WORD.findall(_TYPE_ANNOTATION.sub("=", before))
        if not words:
            return f"the value in {self.parameter.file}"
        return f"{words[-1]} in {self.parameter.file}"

    def content_with(self, value: str) -> bytes:
        start, end = self._span()
        return (self._text[:start] + value + self._text[end:]).encode(errors="surrogateescape")

    def require_readable_values(self) -> None:
        """Raise Blocked unless the pattern finds each of the parameter's values again once it is written."""
        for value in self.parameter.values:
            changed = Setting(self.parameter, self.content_with(value))
            if [match[1] for match in changed._matches()] != [value]:
                raise Blocked(
                    f"Once {self.parameter.file} holds the sweep's value {one_line(value)!r}, the pattern "
                    f"`{self.parameter.pattern}` does not read that back. Make its group match every one of `values`."
                )

    def _matches(self) -> list[re.Match[str]]:
        """A pattern sees neither a byte order mark nor the CR of a CRLF, and `^` and `$` match at every line."""
        plain = self._text.replace("\r\n", "\n").removeprefix(_BYTE_ORDER_MARK)
        matches = re.finditer(self.parameter.pattern, plain, re.MULTILINE)
        return [match for match in matches if match[1] is not None]

    def _span(self) -> tuple[int, int]:
        matches = self._matches()
        if len(matches) != 1:
            raise Blocked(
                f"The sweep's pattern `{self.parameter.pattern}` matches {count(len(matches), 'time')} in "
                f"{self.parameter.file}. Make it match exactly once."
            )
        start, end = matches[0].span(1)
        return self._true_offset(start), self._true_offset(end)

    def _true_offset(self, plain_offset: int) -> int:
        """From an offset in the text that patterns see to one in the file's own."""
        text = self._text.removeprefix(_BYTE_ORDER_MARK)
        mark_length = len(self._text) - len(text)
        crlfs = re.finditer("\r\n", text)
        plain_line_ends = [crlf.start() - earlier for earlier, crlf in enumerate(crlfs)]
        return mark_length + plain_offset + bisect_left(plain_line_ends, plain_offset)
