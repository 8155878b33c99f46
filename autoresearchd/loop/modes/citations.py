"""Checking an agent's security findings against the code, and folding those that are known already."""

import posixpath
from typing import Any

from autoresearchd.agents.protocol import TEXT, object_of, one_of
from autoresearchd.ledger import rows
from autoresearchd.loop.attempt import Attempt
from autoresearchd.loop.job import Job
from autoresearchd.state.text import head, one_line, printable
from autoresearchd.verdict import threats
from autoresearchd.verdict.paths import PathRules
from autoresearchd.workspace.repository import SUBMODULE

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

_MOST = 10  # From one experiment.
_MISCOUNT = 3  # Lines by which an agent may be off. The true line is what is recorded.
_MOST_QUOTE = 600


class Source:
    """The files of one commit."""

    def __init__(self, job: Job, commit: str) -> None:
        self._repository, self._entries = job.repository, job.repository.entries(commit)
        self._rules, audit = PathRules(job.project, []), job.past.findings.audit
        self._only = set(audit.start.files) if audit and audit.start.since else None

    def is_under_review(self, path: str) -> bool:
        path = posixpath.normpath(path)
        return path in self._entries and self._rules.is_in_scope(path) and (self._only is None or path in self._only)

    def locate(self, path: str, quote: str, near: int) -> int | None:
        if path not in self._entries or self._entries[path].mode == SUBMODULE:
            return None
        text = self._repository.content(self._entries[path].object).decode(errors="replace")
        return threats.locate(quote, printable(text), near)


def verified(attempt: Attempt, source: Source) -> tuple[list[rows.Finding], list[str]]:
    """The findings that hold up, and a line on each of the others."""
    findings, claims = attempt.job.past.findings, attempt.answer.get("findings")
    known, last_id = [each.finding for each in findings.known.values()], findings.last_id
    found: dict[int, rows.Finding] = {}
    refused = []
    for claim in claims[:_MOST] if isinstance(claims, list) else []:
        try:
            finding = _checked(claim if isinstance(claim, dict) else {}, source)
        except ValueError as error:
            refused.append(f"a finding was refused: {error}")
            continue
        if same := next((each for each in (*known, *found.values()) if _is_same(each, finding, source)), None):
            attempt.note(f"the same as finding {same.id}")
        finding.id = same.id if same else (last_id := last_id + 1)
        if finding.id not in found or not threats.is_at_least(found[finding.id].severity, finding.severity):
            found[finding.id] = finding
    return list(found.values()), refused


def _checked(claim: dict[str, Any], source: Source) -> rows.Finding:
    text = {name: str(claim.get(name) or "").strip() for name in SCHEMA["properties"]}
    text |= {"severity": text["severity"].lower(), "category": threats.owasp_of(text["category"])}
    is_valid = {
        "severity": text["severity"] in threats.SEVERITIES,
        "line": text["line"].isdecimal() and len(text["line"]) < 10,
    }
    if lacking := [name for name in text if not is_valid.get(name, bool(text[name])) and name != "title"]:
        raise ValueError(f"it has no valid {', '.join(lacking)}")
    file, claimed, quote = posixpath.normpath(text["file"]), int(text["line"]), printable(text["quote"])
    if not source.is_under_review(file):
        raise ValueError(f"{one_line(file)} is not a file under review")
    line = source.locate(file, quote, claimed)
    if line is None or abs(line - claimed) > _MISCOUNT:
        raise ValueError(f"{one_line(file)}:{claimed} does not hold the quoted code")
    return rows.Finding(
        id=0,
        title=one_line(text["title"] or text["scenario"], 150),
        severity=text["severity"],
        category=text["category"],
        scenario=head(printable(text["scenario"]), 1000),
        file=file,
        line=line,
        quote=quote[:_MOST_QUOTE],
    )


def _is_same(known: rows.Finding, new: rows.Finding, source: Source) -> bool:
    """Their quotes share a line, wherever the known one has moved to."""
    line = source.locate(known.file, known.quote, known.line) if known.file == new.file else None
    return line is not None and line <= new.line + new.quote.count("\n") and new.line <= line + known.quote.count("\n")
