"""Checking an agent's security findings against the code, and recognising those that are known already."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from autoresearchd.agents.protocol import TEXT, object_of, one_of
from autoresearchd.base.text import head, one_line, printable
from autoresearchd.log import rows, threats
from autoresearchd.log.fold.findings import Findings
from autoresearchd.modes.findings.source import Source

SCHEMA = object_of(
    {
        "title": TEXT,
        "severity": one_of(threats.SEVERITIES),
        "category": one_of(threats.OWASP),
        "scenario": TEXT,
        "file": TEXT,
        "line": {"type": "integer"},
        "quote": TEXT,
    }
)
_MOST_FINDINGS = 10  # From one experiment.
_MISCOUNT = 3  # Lines by which an agent may be off. The true line is what is recorded.
_MOST_QUOTE = 600
_MOST_LINE_DIGITS = 9


@dataclass(frozen=True)
class Verified:
    findings: list[rows.Finding]
    refusals: list[str]  # A line on each claim that does not hold up.


def verify(claims: list[Any], source: Source, findings: Findings, note: Callable[[str], None]) -> Verified:
    known = [each.finding for each in findings.known.values()]
    found: dict[int, rows.Finding] = {}
    refusals = []
    for claim in _gravest(claims, note):
        try:
            finding = _checked(claim, source)
        except ValueError as error:
            refusals.append(f"a finding was refused: {error}")
            continue
        if same := _same_flaw(finding, [*known, *found.values()], source):
            note(f"the same as finding {same.id}")
            finding.id = same.id
        else:
            finding.id = max([findings.last_id, *found]) + 1
        if finding.id not in found or not threats.is_at_least(found[finding.id].severity, finding.severity):
            found[finding.id] = finding
    return Verified(list(found.values()), refusals)


def _gravest(given: list[Any], note: Callable[[str], None]) -> list[dict[str, str]]:
    claims = [_fields(claim) for claim in given]
    if len(claims) > _MOST_FINDINGS:
        note(f"of {len(claims)} findings, only the {_MOST_FINDINGS} gravest were taken")
        ranks = {severity: rank for rank, severity in enumerate(threats.SEVERITIES)}
        claims.sort(key=lambda claim: ranks.get(claim["severity"], -1), reverse=True)
    return claims[:_MOST_FINDINGS]


def _fields(claim: object) -> dict[str, str]:
    """Each field of a claim as text. One that is missing or not valid is empty."""
    if isinstance(claim, dict):
        given = claim
    else:
        given = {}
    fields = {name: str(given.get(name) or "").strip() for name in SCHEMA["properties"]}
    fields["category"] = threats.owasp_of(fields["category"])
    fields["severity"] = fields["severity"].lower()
    if fields["severity"] not in threats.SEVERITIES:
        fields["severity"] = ""
    if not fields["line"].isdecimal() or len(fields["line"]) > _MOST_LINE_DIGITS:
        fields["line"] = ""
    return fields


def _checked(claim: dict[str, str], source: Source) -> rows.Finding:
    """The finding, as yet without an id. Raises ValueError with the reason if the code does not bear it out."""
    if lacking := [name for name, text in claim.items() if not text and name != "title"]:
        raise ValueError(f"it has no valid {', '.join(lacking)}")
    file = source.path_of(claim["file"])
    if not source.is_audited(file):
        raise ValueError(f"{one_line(file)} is not a file under review")

    claimed_line = int(claim["line"])
    quote = printable(claim["quote"])
    line = source.locate(file, quote, claimed_line)
    if line is None or abs(line - claimed_line) > _MISCOUNT:
        raise ValueError(f"{one_line(file)}:{claimed_line} does not hold the quoted code")
    return rows.Finding(
        id=0,
        title=one_line(claim["title"] or claim["scenario"], 150),
        severity=claim["severity"],
        category=claim["category"],
        scenario=head(printable(claim["scenario"]), 1000),
        file=file,
        line=line,
        quote=quote[:_MOST_QUOTE],
    )


def _same_flaw(new: rows.Finding, known: list[rows.Finding], source: Source) -> rows.Finding | None:
    """The first known finding whose quote shares a line with the new one's, wherever in its file it has moved to."""
    new_end = new.line + new.quote.count("\n")
    for old in known:
        if old.file != new.file:
            continue
        old_start = source.locate(old.file, old.quote, old.line)
        if old_start is not None and old_start <= new_end and new.line <= old_start + old.quote.count("\n"):
            return old
    return None
