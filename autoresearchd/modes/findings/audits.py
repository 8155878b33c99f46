"""Beginning a security audit, and telling what a finished one is worth."""

from autoresearchd.base.text import printable
from autoresearchd.config import digests
from autoresearchd.log import rows
from autoresearchd.log.fold.findings import Findings, KnownFinding
from autoresearchd.log.words import FindingStatus
from autoresearchd.modes.findings.source import Source
from autoresearchd.workspace.workspace import Workspace

_MOST_CHANGED = 2000  # With more, everything is read.


def begin(
    workspace: Workspace, findings: Findings, commit: str, *, only_changes: bool
) -> tuple[rows.Audit, list[rows.FindingUpdate]]:
    """The row that begins an audit of `commit`, and those that say what has become of the known findings."""
    project = workspace.project
    source = Source(workspace, findings, commit)
    start = rows.Audit(project=project.name, commit=commit, evaluation=digests.evaluation(project))
    changed = _changed_since_last_audit(workspace, findings, commit)

    updates = []
    to_recheck = set()
    for known in findings.known.values():
        if not _may_be_open(known, source):
            continue
        now = source.follow(known.finding)
        if (now.status, now.file, now.line) != (known.status, known.finding.file, known.finding.line):
            updates.append(now)
        is_in_doubt = known.status == FindingStatus.FIXED or changed is None or now.file in changed
        if is_in_doubt and source.is_in_scope(now.file):
            start.rechecks.append(_recheck(known.finding, now))
            to_recheck.add(now.file)

    if only_changes and changed is not None and len(changed) <= _MOST_CHANGED:
        start.since = findings.audited
        start.files = [printable(path) for path in sorted(changed | to_recheck) if source.is_in_scope(path)]
    return start, updates


def can_go_on(workspace: Workspace, findings: Findings, commit: str) -> bool:
    """An audit does not go on under another scope, nor on another line of history, such as the next pull request's."""
    audit = findings.audit
    if audit is None or audit.is_closed or audit.start.evaluation != digests.evaluation(workspace.project):
        return False
    return workspace.repository.is_ancestor(audit.start.commit, commit)


def shortfall(workspace: Workspace, findings: Findings) -> str | None:
    """Why a lack of findings says nothing of the code as it is now."""
    audit = findings.audit
    tip = workspace.tip()
    if audit is None or audit.start.commit != tip or audit.start.evaluation != digests.evaluation(workspace.project):
        return f"{tip[:7]} has not been audited"
    if not audit.is_complete():
        return "the audit is unfinished"
    if not audit.is_conclusive():
        return "every vector of the audit was inconclusive"
    return None


def _changed_since_last_audit(workspace: Workspace, findings: Findings, commit: str) -> set[str] | None:
    """The files that have changed since the last audit, or None if there is no audit to compare with."""
    repository = workspace.repository
    if findings.audited_under == digests.evaluation(workspace.project) and repository.has(findings.audited):
        return set(repository.changed(findings.audited, commit))
    return None


def _may_be_open(known: KnownFinding, source: Source) -> bool:
    """A fixed finding is open again if its code has outlived a repair, or has come back."""
    finding = known.finding
    if not finding.quote:
        return False
    if known.status == FindingStatus.FIXED and not known.is_cleared:
        return source.locate(finding.file, finding.quote, finding.line) is not None
    return known.status == FindingStatus.OPEN


def _recheck(finding: rows.Finding, now: rows.FindingUpdate) -> rows.Vector:
    text = f"Does this flaw still exist? If so, report it again. {now.file}:{now.line}: {finding.title}"
    return rows.Vector(text=text, finding=finding.id)
