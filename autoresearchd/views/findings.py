"""A project's findings, and how much of it has been audited."""

from typing import Any

import msgspec
from rich.text import Text

from autoresearchd.log import threats, wording
from autoresearchd.log.fold.audit import Audit
from autoresearchd.log.fold.findings import Age, Findings, KnownFinding
from autoresearchd.log.words import FindingStatus
from autoresearchd.views import colours, style


def as_data(findings: Findings) -> dict[str, Any]:
    """Give the audit and every known finding, for `--json`."""
    return {
        "audit": _audit_as_data(findings),
        "findings": [_finding_as_data(findings, known) for known in findings.known.values()],
    }


def in_brief(findings: Findings) -> list[Text]:
    """Give one line for each finding that is news."""
    return [_headline(findings, known) for known in _news(findings)]


def in_full(findings: Findings) -> list[Text]:
    """Tell what the audit covered, and each finding that is news, with its scenario and its code."""
    lines = [style.text(line) for line in findings.summary()]
    if missing := _not_covered(findings.audit):
        lines.append(style.text(("not covered: " + ", ".join(missing), "dim")))
    for known in _news(findings):
        lines += [Text(), _headline(findings, known)]
        if known.status != FindingStatus.FIXED:
            lines += [style.text("    ", line) for line in known.finding.scenario.splitlines()]
            lines += [style.text(("    | " + line, "dim")) for line in known.finding.quote.splitlines()]
    return lines


def _audit_as_data(findings: Findings) -> dict[str, Any] | None:
    audit = findings.audit
    if audit is None:
        return None
    return {
        "commit": audit.start.commit,
        "since": audit.start.since or None,
        "complete": audit.is_complete(),
        "threat_model": audit.threat_model,
        "owasp": audit.owasp,
        "stride": audit.stride,
        "score": findings.score(),
    }


def _finding_as_data(findings: Findings, known: KnownFinding) -> dict[str, Any]:
    return {
        **msgspec.to_builtins(known.finding),
        "status": known.status,
        "age": findings.age(known),
        "experiment": known.experiment,
    }


def _not_covered(audit: Audit | None) -> list[str]:
    """Name the categories that an audit has not examined. Before it has a threat model, it has not begun."""
    if audit is None or not audit.threat_model:
        return []
    owasp = [f"{code} {category.name}" for code, category in threats.OWASP.items() if code not in audit.owasp]
    stride = [name for name in threats.STRIDE if name not in audit.stride]
    return owasp + stride


def _news(findings: Findings) -> list[KnownFinding]:
    """List the findings that are unresolved, and then those that were fixed since the audit before."""
    just_fixed = [known for known in findings.known.values() if findings.age(known) == Age.FIXED]
    return findings.unresolved() + just_fixed


def _headline(findings: Findings, known: KnownFinding) -> Text:
    history = f"{findings.age(known)}, from #{known.experiment}"
    if known.status == FindingStatus.HELD:
        history += f", repair #{known.repairs[-1]} is held"
    return style.text(
        (f"{known.finding.id}. ", "bold"),
        (wording.finding(known.finding), _colour(known)),
        (f"  ({history})", "dim"),
    )


def _colour(known: KnownFinding) -> str:
    if known.status == FindingStatus.FIXED:
        return "dim"
    return colours.of(known.finding.severity)
