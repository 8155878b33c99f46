"""The categories of a security audit, its score, and checking that quoted code is where it is said to be."""

import re

SEVERITIES = ("low", "medium", "high", "critical")

STRIDE = (
    "spoofing",
    "tampering",
    "repudiation",
    "information disclosure",
    "denial of service",
    "elevation of privilege",
)

# The OWASP Top 10 of 2025, each with the STRIDE threat under which it is examined by default.
OWASP = {
    "A01": ("Broken Access Control", "elevation of privilege"),
    "A02": ("Security Misconfiguration", "information disclosure"),
    "A03": ("Software Supply Chain Failures", "tampering"),
    "A04": ("Cryptographic Failures", "information disclosure"),
    "A05": ("Injection", "tampering"),
    "A06": ("Insecure Design", "denial of service"),
    "A07": ("Authentication Failures", "spoofing"),
    "A08": ("Software or Data Integrity Failures", "tampering"),
    "A09": ("Security Logging and Alerting Failures", "repudiation"),
    "A10": ("Mishandling of Exceptional Conditions", "denial of service"),
}

_LEAST_QUOTE = 6  # Characters. Less is on any line.


def score(owasp: int, stride: int, findings: int) -> int:
    """How thorough an audit was, from 0 to 100. It does not say how safe the code is."""
    return round(50 * owasp / len(OWASP) + 30 * stride / len(STRIDE) + min(findings, 20))


def owasp_of(text: str) -> str:
    """The code that `A05`, `a05:2025 Injection` or `injection` stands for, or nothing."""
    named = next((code for code, (name, _) in OWASP.items() if name.casefold() in text.casefold()), "")
    return named or (code if (code := text.strip().upper()[:3]) in OWASP else "")


def stride_of(text: str) -> str:
    word = text.strip().casefold()[:4]
    return next((name for name in STRIDE if word and name.startswith(word)), "")


def is_at_least(severity: str, least: str) -> bool:
    return severity in SEVERITIES[SEVERITIES.index(least) :]


def locate(quote: str, text: str, near: int) -> int | None:
    """The line nearest to `near` on which the quote begins, white space aside."""
    wanted = "".join(quote.split())
    if len(wanted) < _LEAST_QUOTE:
        return None
    lines = ["".join(line.split()) for line in text.split("\n")]
    numbers = [number for number, line in enumerate(lines, 1) for _ in line]
    starts = (numbers[found.start()] for found in re.finditer(re.escape(wanted), "".join(lines)))
    return min(starts, key=lambda number: abs(number - near), default=None)
