"""Reading a patch from `git diff-tree -p --no-renames`."""

import re
from dataclasses import dataclass
from enum import StrEnum

from unidiff import patch as unidiff

# Every line of content starts with a sign, so none can be taken for the start of a file or a hunk.
_FILE_START = re.compile(rb"(?m)^(?=diff --git )")
_HUNK_START = b"\n@@ "
_NAMES = re.compile(rb"diff --git (.*)")
_BINARY = re.compile(rb"(?m)^(?:GIT binary patch|Binary files )")

# unidiff raises on some paths, such as `a b/c`, and does not unquote others. So it gets the hunks under this header.
_PLAIN_HEADER = b"--- old\n+++ new"


class Sign(StrEnum):
    ADDED = "+"
    REMOVED = "-"
    CONTEXT = " "


@dataclass(frozen=True)
class Line:
    sign: Sign
    text: str  # Without the line feed. A carriage return stays.

    @property
    def is_changed(self) -> bool:
        return self.sign != Sign.CONTEXT

    def __bytes__(self) -> bytes:
        """Return the line exactly as it is in the patch."""
        return (self.sign + self.text).encode(errors="surrogateescape")


@dataclass(frozen=True)
class Hunk:
    old_start: int  # The number of its first line in the file, or 0 if the file is empty.
    new_start: int
    lines: list[Line]

    @property
    def before(self) -> list[str]:
        return [line.text for line in self.lines if line.sign != Sign.ADDED]

    @property
    def after(self) -> list[str]:
        return [line.text for line in self.lines if line.sign != Sign.REMOVED]


@dataclass(frozen=True)
class ChangedFile:
    path: str  # From the repository's root.
    is_new: bool
    is_deleted: bool
    is_binary: bool
    hunks: list[Hunk]

    @property
    def before(self) -> str:
        """As much of the old text as the patch shows."""
        return "\n".join(line for hunk in self.hunks for line in hunk.before)

    @property
    def after(self) -> str:
        """As much of the new text as the patch shows."""
        return "\n".join(line for hunk in self.hunks for line in hunk.after)

    @property
    def changed_lines(self) -> list[Line]:
        lines = [line for hunk in self.hunks for line in hunk.lines]
        return [line for line in lines if line.is_changed]


def parse(patch: bytes) -> list[ChangedFile]:
    """List the files of a patch. One that changes its type, as to a link, comes twice: deleted, and then new."""
    return [_file(section) for section in _FILE_START.split(patch) if section]


def _file(section: bytes) -> ChangedFile:
    header = section.partition(_HUNK_START)[0]
    return ChangedFile(
        path=_path(header),
        is_new=b"\nnew file mode " in header,
        is_deleted=b"\ndeleted file mode " in header,
        is_binary=bool(_BINARY.search(header)),
        hunks=_hunks(section.removeprefix(header)),
    )


def _path(header: bytes) -> str:
    """Without renames both names are the same, which settles where one with spaces ends."""
    names = _NAMES.match(header)
    if not names:
        return ""
    middle = len(names[1]) // 2
    name = names[1][middle + 1 :]
    if name.startswith(b'"'):
        name = name[1:-1].decode("unicode_escape").encode("latin-1")  # Git quotes bytes as C does.
    return name.removeprefix(b"b/").decode(errors="surrogateescape")


def _hunks(body: bytes) -> list[Hunk]:
    text = (_PLAIN_HEADER + body).decode(errors="surrogateescape")
    (file,) = unidiff.PatchSet(text)
    return [Hunk(hunk.source_start, hunk.target_start, _lines(hunk)) for hunk in file]


def _lines(hunk: unidiff.Hunk) -> list[Line]:
    """Git's note that a file has no last newline is left out."""
    return [
        Line(Sign(line.line_type), line.value.removesuffix("\n"))
        for line in hunk
        if line.is_added or line.is_removed or line.is_context
    ]
