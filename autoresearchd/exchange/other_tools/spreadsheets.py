"""The apostrophe by which a spreadsheet marks a cell as text."""

import re

_MARK = "'"
_FORMULA_OR_QUOTE = re.compile(r"[-=+@\"'\uff1d\uff0b\uff0d\uff20]")  # The last four are the signs in full width.
_NUMBER_OR_DATE = re.compile(r"[\d\W]*[eE]?[\d\W]+")


def mark_as_text(text: str) -> str:
    if _is_mistakable(text):
        return _MARK + text
    return text


def unmark(cell: str) -> str:
    """Undo `mark_as_text`. An apostrophe before ordinary words is part of them, and stays."""
    text = cell.removeprefix(_MARK)
    if _is_mistakable(text):
        return text
    return cell


def _is_mistakable(text: str) -> bool:
    """Whether a spreadsheet would take the text for a formula, a quoted cell or a number."""
    return bool(_FORMULA_OR_QUOTE.match(text) or _NUMBER_OR_DATE.fullmatch(text))
