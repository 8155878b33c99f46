"""What `debug` and `security` have found, and what became of it."""

from collections import Counter
from enum import StrEnum

from msgspec import Struct, structs

from autoresearchd.base.text import count
from autoresearchd.log import rows, threats
from autoresearchd.log.fold.audit import Audit
from autoresearchd.log.threats import Severity
from autoresearchd.log.words import FindingStatus, Reason, Status

_MOST_KNOWN = 1000
_MOST_REPAIRS = 2  # Tries for each finding.
_BEFORE_ANY_AUDIT = 0  # As the number of an audit.

_UNRESOLVED = (FindingStatus.OPEN, FindingStatus.HELD)
_STATUS_AFTER_REPAIR = {Status.KEEP: FindingStatus.FIXED, Status.HELD: FindingStatus.HELD}
_RANKS: dict[str, int] = {severity: rank for rank, severity in enumerate(Severity)}


class Age(StrEnum):
    """What a finding is to the present audit."""

    NEW = "new"
    RECURRING = "recurring"
    FIXED = "fixed"
    NO_NEWS = ""  # It was dismissed, or an earlier audit has reported it as fixed.


class KnownFinding(Struct):
    """A finding, and what has become of it."""

    finding: rows.Finding
    experiment: int  # The one that found it.
    audit: int  # The one that found it or, once it is fixed, the one that reports that.
    status: FindingStatus = FindingStatus.OPEN
    repairs: list[int] = []  # The experiments that have tried to repair it.
    is_cleared: bool = False  # Its code is still there, but the agent, asked again, found no flaw.


class Findings(Struct):
    known: dict[int, KnownFinding] = {}
    last_id: int = 0
    audit: Audit | None = None  # The present one, or the last.
    audited: str = ""  # The commit of the last conclusive audit.
    audited_under: str = ""  # Its evaluation.

    def unresolved(self) -> list[KnownFinding]:
        """List the findings that are neither fixed nor dismissed, the gravest first."""
        found = [known for known in self.known.values() if known.status in _UNRESOLVED]
        return sorted(found, key=lambda known: _RANKS.get(known.finding.severity, 0), reverse=True)

    def to_repair(self) -> list[KnownFinding]:
        return [known for known in self.unresolved() if _needs_repair(known)]

    def age(self, known: KnownFinding) -> Age:
        is_of_present_audit = known.audit >= self._audit_number()
        if known.status in _UNRESOLVED:
            return Age.NEW if is_of_present_audit else Age.RECURRING
        if known.status == FindingStatus.FIXED and is_of_present_audit:
            return Age.FIXED
        return Age.NO_NEWS

    def score(self) -> int | None:
        """Say how thorough the audit is, or None if there is no audit."""
        if self.audit is None:
            return None
        return threats.score(len(self.audit.owasp), len(self.audit.stride), len(self.unresolved()))

    def summary(self) -> list[str]:
        """Give a line on the audit, if there is one, and a line that counts the findings."""
        counts = self._count_by_severity()
        if self.audit is None:
            return [counts]
        if self.audit.number > 1:
            counts += f"; {self._count_by_age()}"
        return [f"{self.audit.title()}: {self.audit.coverage()}, score {self.score()}", counts]

    def begin(self, row: rows.Audit) -> None:
        """Begin the next audit."""
        self.audit = Audit(self._audit_number() + 1, row, waiting=list(row.rechecks))

    def finish(self) -> None:
        """Close the audit if it is complete, now that the project is done."""
        if self.audit is None:
            return
        if self.audit.is_complete():
            self.audit.is_closed = True
        if self.audit.is_conclusive():
            self.audited = self.audit.start.commit
            self.audited_under = self.audit.start.evaluation

    def close(self, row: rows.Experiment) -> bool:
        """Take note of what an experiment has found or repaired. Returns whether it found something new."""
        last_id = self.last_id
        for finding in row.findings:
            self._add(finding, row.id)
        if self.audit and row.status == Status.FINDING:
            self.audit.close(row)
            self._clear_if_disproven(row)
        if row.repairs in self.known and _counts_as_try(row):
            self.known[row.repairs].repairs.append(row.id)
            self.follow_repair(row.id, row.status)
        return self.last_id > last_id

    def follow_repair(self, number: int, status: Status) -> None:
        """Update the finding whose latest repair is experiment `number`, which now has this status."""
        for known in self.known.values():
            is_latest_repair = bool(known.repairs) and known.repairs[-1] == number
            if is_latest_repair and known.status != FindingStatus.DISMISSED:
                self._set_status(known, _STATUS_AFTER_REPAIR.get(status, FindingStatus.OPEN))

    def update(self, row: rows.FindingUpdate) -> None:
        known = self.known.get(row.id)
        if known is None:
            return
        old = known.finding
        known.finding = structs.replace(old, file=row.file or old.file, line=row.line or old.line)
        self._set_status(known, row.status)

    def _add(self, finding: rows.Finding, experiment: int) -> None:
        old = self.known.get(finding.id)
        if old is None:
            self.known[finding.id] = KnownFinding(finding, experiment, self._audit_number())
        elif old.status == FindingStatus.FIXED:  # It has come back, so it is recurring and not new.
            self.known[finding.id] = KnownFinding(finding, experiment, _BEFORE_ANY_AUDIT)
        elif _is_graver(finding, old.finding):
            if old.status == FindingStatus.DISMISSED:  # What the user dismissed was less grave.
                self.known[finding.id] = KnownFinding(finding, experiment, self._audit_number())
            else:
                old.finding = finding
        self.last_id = max(self.last_id, finding.id)
        if len(self.known) > _MOST_KNOWN:
            self._forget_one()

    def _forget_one(self) -> None:
        """Drop the oldest fixed finding or, if none is fixed, the oldest of all."""
        fixed = [number for number, known in self.known.items() if known.status == FindingStatus.FIXED]
        del self.known[min(fixed or self.known)]

    def _clear_if_disproven(self, row: rows.Experiment) -> None:
        """Count an open finding as fixed if an experiment looked at it again and found no flaw."""
        if row.reason != Reason.DISPROVEN or row.vector is None or row.vector.finding not in self.known:
            return
        known = self.known[row.vector.finding]
        if known.status == FindingStatus.OPEN:
            self._set_status(known, FindingStatus.FIXED)
            known.is_cleared = True

    def _set_status(self, known: KnownFinding, status: FindingStatus) -> None:
        was_fixed = known.status == FindingStatus.FIXED
        is_fixed = status == FindingStatus.FIXED
        if is_fixed and not was_fixed:
            known.audit = self._audit_to_report_fix()
        elif was_fixed and not is_fixed:
            known.audit = _BEFORE_ANY_AUDIT
        known.status = status
        known.is_cleared = False

    def _audit_number(self) -> int:
        if self.audit is None:
            return _BEFORE_ANY_AUDIT
        return self.audit.number

    def _audit_to_report_fix(self) -> int:
        if self.audit and self.audit.is_closed:
            return self.audit.number + 1
        return self._audit_number()

    def _count_by_severity(self) -> str:
        unresolved = self.unresolved()
        total = count(len(unresolved), "open finding")
        severities = Counter(known.finding.severity for known in unresolved if known.finding.severity)
        if not severities:
            return total
        parts = [f"{number} {severity}" for severity, number in severities.items()]
        return f"{total} ({', '.join(parts)})"

    def _count_by_age(self) -> str:
        ages = Counter(self.age(known) for known in self.known.values())
        return ", ".join(f"{ages[age]} {age}" for age in (Age.NEW, Age.FIXED, Age.RECURRING))


def _needs_repair(known: KnownFinding) -> bool:
    if known.status != FindingStatus.OPEN or len(known.repairs) >= _MOST_REPAIRS:
        return False
    return bool(known.finding.reproduction) or threats.is_at_least(known.finding.severity, Severity.HIGH)


def _counts_as_try(repair: rows.Experiment) -> bool:
    """Whether a repair uses up one of its finding's tries. Of the errors, only a flaky base does."""
    return repair.status != Status.ERROR or repair.reason == Reason.FLAKY


def _is_graver(new: rows.Finding, old: rows.Finding) -> bool:
    return bool(new.severity) and not threats.is_at_least(old.severity, new.severity)
