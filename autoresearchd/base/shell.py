"""Cutting a shell command into its parts, each as it was written.

shlex drops the quotes, after which neither a quoted `;` nor quoted prose can be told from the command itself.
"""

import re

_BETWEEN_STEPS = r"&&|\|\||[;\n]"
_BETWEEN_CALLS = rf"{_BETWEEN_STEPS}|[|()]"
_LITERAL = (
    r"'[^']*'"
    r'|"(?:\\.|[^"\\])*"'
    r"|\\."
    r"|(?<!\S)#[^\n]*"  # A comment, in which an apostrophe opens no quote.
)


def steps(command: str) -> list[str]:
    """List the parts that run one after another. A pipeline is one step."""
    return _split(command, _BETWEEN_STEPS)


def calls(command: str) -> list[str]:
    """List each call of a program, with those in pipelines and in brackets."""
    return _split(command, _BETWEEN_CALLS)


def _split(command: str, separator: str) -> list[str]:
    parts = []
    start = 0
    for match in re.finditer(f"{_LITERAL}|(?P<separator>{separator})", command, re.DOTALL):
        if match["separator"]:
            parts.append(command[start : match.start()])
            start = match.end()
    return [*parts, command[start:]]
