"""Indentation that looks right in an editor and that YAML does not take: no-break spaces and tabs."""

import re
from itertools import pairwise

TAB_WIDTH = 2  # As wide as "- ", so that the keys of a list's item line up with its first.

_LINE_START = r"(?<![^\r\n])"
# A line's indentation, dash and key, with the spaces after each.
_BEFORE_VALUE = re.compile(_LINE_START + r"[ \xa0]*(?:-[ \xa0]+)?(?:\w+:[ \xa0]+)?")
# A tab that follows spaces is left alone, as it may be part of a script under `|`.
_TAB_INDENT = re.compile(_LINE_START + r"(?:\t[ \t]*)?(?:-\t)?")
_INDENT_OF_KEY_OR_ITEM = re.compile(_LINE_START + r"""(\t[ \t]*| *)(?:-\s|["']?[\w<]+["']? *:)""")


def plain_spaces(text: str) -> str:
    """Replace the no-break spaces that text from a web page has before its values. Every character keeps its index."""
    return _BEFORE_VALUE.sub(lambda found: found[0].replace("\xa0", " "), text)


def expand_tabs(text: str) -> str:
    """Indent with spaces instead of tabs. Where their width would matter they stay, for YAML to refuse."""
    if "\t" not in text or _tab_width_matters(text):
        return text
    return _TAB_INDENT.sub(lambda found: found[0].expandtabs(TAB_WIDTH), text)


def _tab_width_matters(text: str) -> bool:
    """Whether one line has a tab where the next has spaces, or the reverse, so that either could be the deeper."""
    for above, below in pairwise(_INDENT_OF_KEY_OR_ITEM.findall(text)):
        if not below.startswith(above) and not above.startswith(below):
            return True
    return False
