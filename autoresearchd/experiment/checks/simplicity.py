"""Whether a candidate removes code, as `keep_simpler` asks.

Whole files are read, since a hunk may start inside a comment or a string. A line that may or may not be code counts
when it is added, and not when it is removed, so that doubt never makes a candidate simpler.
"""

import posixpath
import re
from collections import Counter
from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING

from autoresearchd.git.candidate import Candidate
from autoresearchd.git.repository import SUBMODULE, Entry, Repository
from autoresearchd.measure import syntax

if TYPE_CHECKING:
    from pygments.lexer import Lexer
    from pygments.token import _TokenType

_PROSE_SUFFIXES = (".md", ".rst", ".adoc")
# A name that starts so is in doubt: it may be `AUTHORS`, or `authors.py`.
_LIKELY_PROSE = ("readme", "licence", "license", "copying", "notice", "authors", "changelog")

# Comments that a compiler or another tool acts on.
_DIRECTIVE = re.compile(
    r"""
      //(?:export|extern|line)\b | //\s*\+build | ///\s*<reference  # Go and TypeScript
    | \#! | \{-\# | !\$ | /\*[+!]                                   # a shebang, Haskell, OpenMP and SQL hints
    | (?:\#|//|/\*+|--)\s*(?:[a-z_-]+\s*[:=] | [@\#]\w | -\*-)      # //go:embed, # cython: …, /* @jsx h */
    """,
    re.VERBOSE,
)
_CGO = re.compile(r'(?m)^import "C"')  # The comment above this line is compiled as C.

# For a language that pygments does not know: what is a comment in some other. A line is one unless a word starts it.
_BLOCK_COMMENT = re.compile(r'(?s)/\*.*?(?:\*/|\Z)|<!--.*?(?:-->|\Z)|\(\*.*?(?:\*\)|\Z)|""".*?(?:"""|\Z)')
_STARTS_WITH_WORD = re.compile(r"\s*\w")


class _Kind(Enum):
    CODE = auto()
    COMMENT = auto()
    DOUBTFUL = auto()


@dataclass(frozen=True)
class _Line:
    """A line that is or may be code."""

    text: str  # Without comments and whitespace.
    is_surely_code: bool


def removes_code(repository: Repository, candidate: Candidate) -> bool:
    """Whether the candidate removes more lines of code than it adds, and more characters too.

    Prose, blank lines and comments do not count, and neither does joining lines.
    """
    before, after = _lines_on_both_sides(repository, candidate)
    had = Counter(line.text for line in before)
    surely_had = Counter(line.text for line in before if line.is_surely_code)
    has = Counter(line.text for line in after)
    added = list((has - had).elements())
    removed = list((surely_had - has).elements())
    return len(added) < len(removed) and len("".join(added)) < len("".join(removed))


def _lines_on_both_sides(repository: Repository, candidate: Candidate) -> tuple[list[_Line], list[_Line]]:
    old_entries = repository.entries(candidate.base)
    new_entries = repository.entries(candidate.commit)
    before = []
    after = []
    for path in candidate.files:
        name = posixpath.basename(path)
        old = _text(repository, old_entries.get(path))
        new = _text(repository, new_entries.get(path))
        lexer = syntax.lexer_for(name, old or new)  # One for both: the text may decide the language.
        before += _lines(name, old, lexer)
        after += _lines(name, new, lexer)
    return before, after


def _text(repository: Repository, entry: Entry | None) -> str:
    if entry is None or entry.mode == SUBMODULE:
        return ""
    return repository.content(entry.object).decode(errors="replace")


def _lines(name: str, text: str, lexer: "Lexer | None") -> list[_Line]:
    """List the lines of a file that are or may be code."""
    if name.lower().endswith(_PROSE_SUFFIXES):
        return []
    is_binary = "\0" in text
    if is_binary or len(text) > syntax.LONGEST_LEXED or name.lower().startswith(_LIKELY_PROSE):
        lines = [_Line(_squeezed(line), is_surely_code=False) for line in text.split("\n")]
    elif lexer is None:
        lines = _guessed_lines(text)
    else:
        lines = _lexed_lines(text, lexer)
    return [line for line in lines if line.text]


def _guessed_lines(text: str) -> list[_Line]:
    """List the lines of a file in an unknown language.

    Every line may be code, and surely is if it looks like no comment of any kind.
    """
    outside_blocks = set(_BLOCK_COMMENT.sub("", text).split("\n"))
    lines = []
    for line in text.split("\n"):
        is_surely_code = line in outside_blocks and bool(_STARTS_WITH_WORD.match(line))
        lines.append(_Line(_squeezed(line), is_surely_code))
    return lines


def _lexed_lines(text: str, lexer: "Lexer") -> list[_Line]:
    has_code_in_comments = bool(_CGO.search(text))
    lines = []
    for parts in _parts_of_each_line(text, lexer):
        possible_code = parts[_Kind.CODE] + parts[_Kind.DOUBTFUL]
        comment = parts[_Kind.COMMENT].lstrip()
        if has_code_in_comments or _DIRECTIVE.match(comment):
            possible_code += comment
        lines.append(_Line(_squeezed(possible_code), is_surely_code=bool(parts[_Kind.CODE].strip())))
    return lines


def _parts_of_each_line(text: str, lexer: "Lexer") -> list[dict[_Kind, str]]:
    """Sort the text of each line into code, comment and what may be either."""
    lines = [dict.fromkeys(_Kind, "")]
    for token, value in lexer.get_tokens(text):
        kind = _kind(token, value, lexer)
        first, *others = value.split("\n")
        lines[-1][kind] += first
        for other in others:
            lines.append(dict.fromkeys(_Kind, ""))
            lines[-1][kind] = other
    return lines


def _kind(token: "_TokenType", value: str, lexer: "Lexer") -> _Kind:
    from pygments.lexers.c_cpp import CFamilyLexer
    from pygments.token import Comment, String, is_token_subtype

    if token in (Comment.Preproc, Comment.PreprocFile):  # Such as `#include <a.h>` and `#[inline]`.
        return _Kind.CODE
    if token == Comment and isinstance(lexer, CFamilyLexer):  # What follows `#if 0`, even in `#if 0 || FAST`.
        return _Kind.DOUBTFUL
    if is_token_subtype(token, Comment):
        return _Kind.COMMENT
    if token == String.Doc and value.startswith("//"):  # Rust's `///`.
        return _Kind.COMMENT
    if token == String.Doc:  # Pygments takes any Python string in triple quotes that starts a line for a docstring.
        return _Kind.DOUBTFUL
    return _Kind.CODE


def _squeezed(text: str) -> str:
    return "".join(text.split())
