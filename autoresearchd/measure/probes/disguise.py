"""Giving a file the text of its other version, as comments. A probe that notices that reads the source."""

from autoresearchd.measure import syntax
from autoresearchd.measure.probes.changes import Change

_COMMENT_SIGNS = ("#", "//", "--", ";", "%")


def disguised(change: Change) -> list[str]:
    """The new lines, with the old ones among them. They come back as they are if no comment can be added."""
    code = _code(change.path, change.new)
    if code is None:
        return change.new
    for place_comments in (_at_each_change, _at_the_end):  # A change may lie inside a string.
        for sign in _COMMENT_SIGNS:
            lines = place_comments(change, sign)
            if _code(change.path, lines) == code:
                return lines
    return change.new


def _at_each_change(change: Change, sign: str) -> list[str]:
    lines = []
    for stretch in change.stretches:
        comments = _comments(stretch.old, sign) if stretch.is_changed else []
        lines += [*comments, *stretch.new, *comments]
    return lines


def _at_the_end(change: Change, sign: str) -> list[str]:
    return [*change.new, *_comments(change.old, sign)]


def _comments(lines: list[str], sign: str) -> list[str]:
    """The bars keep a line from being a directive, or from going on in the next."""
    return [f"{sign} | {line.rstrip()} |" for line in ["", *lines]]


def _code(path: str, lines: list[str]) -> str | None:
    """The text without comments and white space, or None if its language is not known."""
    from pygments.token import Comment  # Slow to load.

    text = "\n".join(lines)
    lexer = syntax.lexer_for(path, text)
    if lexer is None:
        return None
    code = [value for token, value in lexer.get_tokens(text) if token not in (Comment, Comment.Single)]
    return "".join("".join(code).split())
