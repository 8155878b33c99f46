"""A project's findings, and how much of it has been audited."""

from typing import Any

import msgspec
from rich.text import Text

from autoresearchd.log import threats, wording
from autoresearchd.log.fold.findings import Findings, Known
from autoresearchd.views import style


def as_data(findings: Findings) -> dict[str, Any]:
    audit = findings.audit
    return {
        "audit": audit
        and {
            "commit": audit.start.commit,
            "since": audit.start.since or None,
            "complete": audit.is_complete(),
            "threat_model": audit.threat_model,
            "owasp": audit.owasp,
            "stride": audit.stride,
            "score": findings.score(),
        },
        "findings": [
            {
                **msgspec.to_builtins(each.finding),
                "status": each.status,
                "age": findings.age(each),
                "experiment": each.experiment,
            }
            for each in findings.known.values()
        ],
    }


def in_brief(findings: Findings) -> list[Text]:
    return [_headline(findings, each) for each in _news(findings)]


def in_full(findings: Findings) -> list[Text]:
    lines, audit = [style.text(line) for line in findings.summary()], findings.audit
    if audit and audit.threat_model:
        missing = [f"{code} {name}" for code, (name, _) in threats.OWASP.items() if code not in audit.owasp]
        missing += [name for name in threats.STRIDE if name not in audit.stride]
        lines += [style.text(("not covered: " + ", ".join(missing), "dim"))] * bool(missing)
    for each in _news(findings):
        lines += [Text(), _headline(findings, each)]
        if each.status != "fixed":
            lines += [style.text("    ", line) for line in each.finding.scenario.splitlines()]
            lines += [style.text(("    | " + line, "dim")) for line in each.finding.quote.splitlines()]
    return lines


def _news(findings: Findings) -> list[Known]:
    return findings.unresolved() + [each for each in findings.known.values() if findings.age(each) == "fixed"]


def _headline(findings: Findings, known: Known) -> Text:
    held = f", repair #{known.repairs[-1]} is held" if known.status == "held" else ""
    colour = "dim" if known.status == "fixed" else style.COLOURS.get(known.finding.severity, "")
    return style.text(
        (f"{known.finding.id}. ", "bold"),
        (wording.finding(known.finding), colour),
        (f"  ({findings.age(known)}, from #{known.experiment}{held})", "dim"),
    )
