"""What `debug` and `security` have found, what became of it, and how far the present audit has got."""

from msgspec import Struct, structs

from autoresearchd.base.text import count
from autoresearchd.log import rows, threats

MOST = 1000
REPAIR_TRIES = 2

STANDING = ("open", "held")  # Held: a repair waits for review.


class Known(Struct):
    finding: rows.Finding
    experiment: int  # That found it.
    audit: int  # That found it or, once it is fixed, the one that reports that.
    status: str = "open"
    repairs: list[int] = []
    is_cleared: bool = False  # Its code is still there, but the agent, asked again, found no flaw.


class Audit(Struct):
    number: int
    start: rows.Audit
    threat_model: str = ""
    waiting: list[rows.Vector] = []
    tested: list[rows.Vector] = []
    owasp: list[str] = []
    stride: list[str] = []
    is_closed: bool = False

    def next_vector(self) -> rows.Vector | None:
        """Those of the threat model, and then one for each category that they left uncovered."""
        standard = [
            rows.Vector(text=f"{name}, as a way to {stride}", owasp=code, stride=stride)
            for code, (name, stride) in threats.OWASP.items()
            if code not in self.owasp or stride not in self.stride
        ]
        return next((vector for vector in self.waiting + standard if vector not in self.tested), None)

    def is_complete(self) -> bool:
        return self._has_nothing_to_read() or (bool(self.threat_model) and self.next_vector() is None)

    def is_conclusive(self) -> bool:
        """An audit in which no vector came to a result says nothing of the code."""
        return self._has_nothing_to_read() or (self.is_complete() and bool(self.owasp))

    def _has_nothing_to_read(self) -> bool:
        return bool(self.start.since) and not self.start.files


class Findings(Struct):
    known: dict[int, Known] = {}
    last_id: int = 0
    audit: Audit | None = None
    audited: str = ""  # The commit of the last conclusive audit.
    audited_under: str = ""  # Its evaluation.

    def unresolved(self) -> list[Known]:
        """The gravest first."""
        ranks = {name: rank for rank, name in enumerate(threats.SEVERITIES)}
        found = [each for each in self.known.values() if each.status in STANDING]
        return sorted(found, key=lambda each: -ranks.get(each.finding.severity, 0))

    def to_repair(self) -> list[Known]:
        return [
            each
            for each in self.unresolved()
            if each.status == "open" and len(each.repairs) < REPAIR_TRIES
            if each.finding.reproduction or threats.is_at_least(each.finding.severity, "high")
        ]

    def age(self, known: Known) -> str:
        """`new`, `recurring` or `fixed`, by the present audit. Nothing for what is no longer news."""
        is_present = known.audit >= (self.audit.number if self.audit else 0)
        if known.status in STANDING:
            return "new" if is_present else "recurring"
        return "fixed" if known.status == "fixed" and is_present else ""

    def score(self) -> int | None:
        audit = self.audit
        return threats.score(len(audit.owasp), len(audit.stride), len(self.unresolved())) if audit else None

    def summary(self) -> list[str]:
        standing, audit = self.unresolved(), self.audit
        severities = [each.finding.severity for each in standing]
        grades = ", ".join(f"{severities.count(name)} {name}" for name in dict.fromkeys(filter(None, severities)))
        lines = [count(len(standing), "open finding") + f" ({grades})" * bool(grades)]
        if audit is None:
            return lines
        ages = [self.age(each) for each in self.known.values()]
        if audit.number > 1:
            lines[0] += "; " + ", ".join(f"{ages.count(age)} {age}" for age in ("new", "fixed", "recurring"))
        extent = f"{count(len(audit.start.files), 'file')} changed since {audit.start.since[:7]}"
        subject = f"audit of {extent if audit.start.since else audit.start.commit[:7]}"
        coverage = f"OWASP {len(audit.owasp)}/10, STRIDE {len(audit.stride)}/6, score {self.score()}"
        return [f"{subject}{'' if audit.is_complete() else ', unfinished'}: {coverage}", *lines]

    def begin(self, row: rows.Audit) -> None:
        self.audit = Audit(self.audit.number + 1 if self.audit else 1, row, waiting=list(row.rechecks))

    def finish(self) -> None:
        if self.audit and self.audit.is_complete():
            self.audit.is_closed = True
        if self.audit and self.audit.is_conclusive():
            self.audited, self.audited_under = self.audit.start.commit, self.audit.start.evaluation

    def close(self, row: rows.Experiment) -> bool:
        """Returns whether the experiment found something that was not known."""
        last_id = self.last_id
        for finding in row.findings:
            self._add(finding, row.id)
        if self.audit and row.status == "finding":
            self._cover(self.audit, row)
        if (known := self.known.get(row.repairs or 0)) and (row.status != "error" or row.reason == "flaky"):
            known.repairs.append(row.id)
            self.follow_repair(row.id, row.status)
        return self.last_id > last_id

    def follow_repair(self, number: int, status: str) -> None:
        for known in self.known.values():
            if known.repairs[-1:] == [number] and known.status != "dismissed":
                self._set(known, {"keep": "fixed", "held": "held"}.get(status, "open"))

    def update(self, row: rows.FindingUpdate) -> None:
        if known := self.known.get(row.id):
            old = known.finding
            known.finding = structs.replace(old, file=row.file or old.file, line=row.line or old.line)
            self._set(known, row.status)

    def _add(self, finding: rows.Finding, experiment: int) -> None:
        old = self.known.get(finding.id)
        is_graver = old and finding.severity and not threats.is_at_least(old.finding.severity, finding.severity)
        if old is None or (old.status == "dismissed" and is_graver):
            self.known[finding.id] = Known(finding, experiment, self.audit.number if self.audit else 0)
        elif old.status == "fixed":
            self.known[finding.id] = Known(finding, experiment, 0)
        elif is_graver:
            old.finding = finding
        self.last_id = max(self.last_id, finding.id)
        if len(self.known) > MOST:
            del self.known[min(self.known, key=lambda number: (self.known[number].status != "fixed", number))]

    def _cover(self, audit: Audit, row: rows.Experiment) -> None:
        if row.threat_model:
            audit.threat_model, audit.waiting = row.threat_model.text, audit.waiting + row.threat_model.vectors
        if (vector := row.vector) is None:
            return
        audit.tested.append(vector)
        if row.reason != "inconclusive":
            audit.owasp = sorted({*audit.owasp, vector.owasp} - {""})
            audit.stride = sorted({*audit.stride, vector.stride} - {""})
        if row.reason == "disproven" and (known := self.known.get(vector.finding or 0)) and known.status == "open":
            self._set(known, "fixed")
            known.is_cleared = True

    def _set(self, known: Known, status: str) -> None:
        if "fixed" in (status, known.status) and status != known.status:
            is_fixed = status == "fixed" and self.audit
            known.audit = self.audit.number + self.audit.is_closed if self.audit and is_fixed else 0
        known.status, known.is_cleared = status, False
