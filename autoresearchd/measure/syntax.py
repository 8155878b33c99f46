"""Finding the lexer for a source file."""

import posixpath
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pygments.lexer import Lexer

LONGEST_LEXED = 2_000_000  # In characters. Pygments takes seconds for as many.


def lexer_for(path: str, text: str) -> "Lexer | None":
    """Find the lexer for a file. There is none for plain text, nor for a file that is too long."""
    from pygments.lexers import get_lexer_for_filename  # Slow to load, and few projects need it.
    from pygments.lexers.special import TextLexer
    from pygments.util import ClassNotFound

    if len(text) > LONGEST_LEXED:
        return None
    try:
        lexer = get_lexer_for_filename(posixpath.basename(path), text)
    except ClassNotFound:
        return None
    if isinstance(lexer, TextLexer):
        return None
    return lexer
