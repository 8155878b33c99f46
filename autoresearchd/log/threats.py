"""The categories of a security audit, its score, and the check that quoted code is where it is said to be."""

import re
from enum import StrEnum
from typing import NamedTuple


class Severity(StrEnum):
    """How grave a finding is, from least to most."""

    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"
    CRITICAL = "critical"


SEVERITIES = tuple(severity.value for severity in Severity)

STRIDE = (
    "spoofing",
    "tampering",
    "repudiation",
    "information disclosure",
    "denial of service",
    "elevation of privilege",
)


class Category(NamedTuple):
    name: str
    stride: str  # The STRIDE threat under which it is examined by default.


# The OWASP Top 10 of 2025.
OWASP = {
    "A01": Category("Broken Access Control", "elevation of privilege"),
    "A02": Category("Security Misconfiguration", "information disclosure"),
    "A03": Category("Software Supply Chain Failures", "tampering"),
    "A04": Category("Cryptographic Failures", "information disclosure"),
    "A05": Category("Injection", "tampering"),
    "A06": Category("Insecure Design", "denial of service"),
    "A07": Category("Authentication Failures", "spoofing"),
    "A08": Category("Software or Data Integrity Failures", "tampering"),
    "A09": Category("Security Logging and Alerting Failures", "repudiation"),
    "A10": Category("Mishandling of Exceptional Conditions", "denial of service"),
}

# The 100 points of an audit's score.
_POINTS_FOR_OWASP = 50
_POINTS_FOR_STRIDE = 30
_POINTS_FOR_FINDINGS = 20

_OWASP_CODE_LENGTH = 3
_STRIDE_PREFIX_LENGTH = 4  # So many letters are compared, which lets "info leak" stand for "information disclosure".
_SHORTEST_QUOTE = 6  # In characters. A shorter quote could be on any line.


def score(owasp: int, stride: int, findings: int) -> int:
    """Says how thorough an audit was, from 0 to 100. It does not say how safe the code is.

    The arguments count the OWASP categories and STRIDE threats that were examined, and the findings.
    """
    for_owasp = _POINTS_FOR_OWASP * owasp / len(OWASP)
    for_stride = _POINTS_FOR_STRIDE * stride / len(STRIDE)
    for_findings = min(findings, _POINTS_FOR_FINDINGS)
    return round(for_owasp + for_stride + for_findings)


def owasp_of(text: str) -> str:
    """Returns the code that a text such as `A05`, `a05:2025 Injection` or `injection` stands for, or ""."""
    for code, category in OWASP.items():
        if category.name.casefold() in text.casefold():
            return code
    code = text.strip().upper()[:_OWASP_CODE_LENGTH]
    if code in OWASP:
        return code
    return ""


def stride_of(text: str) -> str:
    """Returns the STRIDE threat that begins like the text, or ""."""
    prefix = text.strip().casefold()[:_STRIDE_PREFIX_LENGTH]
    if not prefix:
        return ""
    for threat in STRIDE:
        if threat.startswith(prefix):
            return threat
    return ""


def is_at_least(severity: str, least: str) -> bool:
    """Tells whether `severity` is as grave as `least`. A finding without a known severity never is."""
    grave_enough = SEVERITIES[SEVERITIES.index(least) :]
    return severity in grave_enough


def locate(quote: str, text: str, near: int) -> int | None:
    """Returns the number of the line nearest to `near` on which the quote begins. White space is ignored."""
    wanted = _without_space(quote)
    if len(wanted) < _SHORTEST_QUOTE:
        return None
    line_of_character = []
    for number, line in enumerate(text.split("\n"), start=1):
        line_of_character += [number] * len(_without_space(line))
    found = re.finditer(re.escape(wanted), _without_space(text))
    numbers = [line_of_character[match.start()] for match in found]
    return min(numbers, key=lambda number: abs(number - near), default=None)


def _without_space(text: str) -> str:
    return "".join(text.split())
