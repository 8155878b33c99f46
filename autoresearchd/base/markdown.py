"""Foreign text in Markdown, which reads as it was written both in a terminal and in a viewer."""

import re

from autoresearchd.base.text import one_line

_LONGEST_LINE = 3000
_END_OF_CLAUSE = ".,;:"

_CODE = re.compile(r"(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)")
_WORD = re.compile(rf"(?:{_CODE.pattern}|\S)+")  # Code in it may hold spaces.
_MAY_BE_MARKUP = re.compile(r"[][`<*_~\\&@#]")
_MARKUP = re.compile(
    r"[][`\\]"
    r"|<[A-Za-z/!?]|&#?\w+;"  # HTML.
    r"|~~|\*.|.\*"
    r"|(?<!\w)_."  # An underscore within a word starts no emphasis.
    r"|(?:://|www\.).*\0"  # GitHub's link would swallow the backtick that opens the code.
)
_MENTION = re.compile(r"[@#]\w")


def plain(text: str, *, quotes_mentions: bool = False) -> str:
    """One line, in which each word that a viewer would take for markup is set as code. Code stays as it is.

    With `quotes_mentions`, so is what would notify a person or link to an issue.
    """

    def harmless(found: re.Match[str]) -> str:
        word = found[0]
        prose = _CODE.sub("\0", word)
        if not (_MARKUP.search(prose) or (quotes_mentions and _MENTION.search(prose))):
            return word
        bare = word.rstrip(_END_OF_CLAUSE)
        return code(bare) + word[len(bare) :]

    line = one_line(text, _LONGEST_LINE)
    if not _MAY_BE_MARKUP.search(line):
        return line
    return _WORD.sub(harmless, line)


def code(text: str) -> str:
    """Set one line as code."""
    fence = "`" * (longest_backticks(text) + 1)
    if "`" in text:
        return f"{fence} {text} {fence}"
    return f"{fence}{text}{fence}"


def longest_backticks(text: str) -> int:
    """Measure the longest run of backticks. A fence around the text must be longer."""
    return max((len(run) for run in re.findall("`+", text)), default=0)


def table_row(cells: list[str]) -> str:
    """Join cells of Markdown. A bar would end its cell even within code."""
    escaped = [cell.replace("|", "\\|") for cell in cells]
    return "| " + " | ".join(escaped) + " |"
