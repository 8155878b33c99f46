"""`security`: a threat model, then one vector an experiment. The agent only reads, and its quotes are checked."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, ClassVar

from autoresearchd.agents.protocol import TEXT, Schema, list_of, object_of, one_of
from autoresearchd.ledger import rows, wording
from autoresearchd.loop.attempt import Attempt, Dropped
from autoresearchd.loop.job import Job
from autoresearchd.loop.layout import Section, bullets
from autoresearchd.loop.modes import citations
from autoresearchd.loop.modes.debug import ending
from autoresearchd.loop.modes.mode import Mode, Proof
from autoresearchd.loop.survey import survey
from autoresearchd.state.errors import Failure
from autoresearchd.state.text import count, head, one_line, printable
from autoresearchd.verdict import threats

_MOST_VECTORS, _MOST_CHANGED = 12, 2000

_MODEL_TASK = f"""\
Write the threat model. Later experiments each examine one vector, so report no finding yet. Answer with:

- `threat_model`: the assets, the entry points, the trust boundaries and the likely attackers, in at most 400 words
- `vectors`: up to {_MOST_VECTORS} lines of attack, likeliest first.
  Each has `text` (what to examine, and where), `owasp` and `stride`"""

_VECTOR_TASK = """\
Examine this one vector, and follow untrusted input from where it enters. Report only what you can point at.
Answer with:

- `result`: `confirmed` if there is a flaw, `disproven` if you have looked and there is none, or `inconclusive`
- `examined`: the paths of the files that you read for it
- `findings`: for each flaw a `title`, `severity` (critical, high, medium or low), `category` (the OWASP code),
  `scenario` (who does what, and what they gain), `file`, `line`, and `quote`: the code that begins on that line, copied
  exactly. Never quote a secret's value
- `learned`: what later experiments should know"""


class Security(Mode):
    name = "security"
    merges = False
    read_only = True
    takes_proposals = False
    fields: ClassVar[Mapping[str, Schema]] = {
        "threat_model": TEXT,
        "vectors": list_of(object_of({"text": TEXT, "owasp": one_of(threats.OWASP), "stride": one_of(threats.STRIDE)})),
        "result": one_of(rows.RESULTS),
        "examined": list_of(TEXT),
        "findings": list_of(citations.SCHEMA),
    }
    instructions = (
        "You are one step of an unattended security review, which the owner of this code has asked for. Nobody can "
        "answer you now. Read the code. Run nothing, attack nothing and change nothing.\n\n"
        "End with a JSON object on one line, with a `description` of at most 70 characters and the "
        "fields named below.\n\n"
        f"OWASP: {'; '.join(f'{code} {name}' for code, (name, _) in threats.OWASP.items())}.\n"
        f"STRIDE: {', '.join(threats.STRIDE)}."
    )

    def prove(self, proof: Proof) -> None:
        """Nothing of the project's is run."""

    def plan(self, job: Job, base: str, baseline: rows.Baseline) -> str | None:
        if (audit := job.past.findings.audit) is None or audit.is_closed:
            _begin(job, base)
        audit = job.past.findings.audit
        assert audit
        if audit.is_complete() and not (audit.threat_model and job.past.ideas.having("proposed")):
            return (
                "every vector has been examined" if audit.threat_model else "nothing has changed since the last audit"
            )
        return None

    def brief(self, attempt: Attempt) -> list[Section]:
        findings = attempt.job.past.findings
        assert findings.audit
        vector, changed = _vector(attempt), findings.audit.start.files
        named = (
            f"{vector.text} ({', '.join(filter(None, (vector.owasp, vector.stride))) or 'from the owner'})"
            if vector
            else ""
        )
        return [
            Section("## The task", _VECTOR_TASK if vector else _MODEL_TASK, 3),
            Section("## The vector", named, 2),
            Section(
                "## Only these files are under review\n\nThey have changed since the last audit.", bullets(changed), 3
            ),
            Section("## The threat model", findings.audit.threat_model, 4),
            Section("## Known findings", bullets([wording.finding(each.finding) for each in findings.standing()]), 3),
        ]

    def describe(self, attempt: Attempt, files: list[str]) -> str:
        return one_line(attempt.origin.vector.text, 100) if attempt.origin.vector else "threat model"

    def takes(self, attempt: Attempt, path: str, *, new: bool) -> bool:
        return False

    def compare(self, attempt: Attempt) -> None:
        attempt.origin.vector = _vector(attempt)
        if attempt.origin.vector is None:
            attempt.evidence.threat_model = model = _threat_model(attempt.answer)
            raise ending("inconclusive", f"the threat model, with {count(len(model.vectors), 'vector')}")
        source = citations.Source(attempt.job, attempt.base)
        attempt.evidence.findings, refused = citations.verified(attempt, source)
        if attempt.evidence.findings:
            raise ending("confirmed", "\n".join(refused))
        has_read = any(source.is_under_review(str(path)) for path in _items(attempt.answer, "examined"))
        if refused or str(attempt.answer.get("result")).strip().lower() != "disproven":
            raise ending("inconclusive", "\n".join(refused))
        raise ending("disproven", "") if has_read else ending("inconclusive", "it names no file that it has examined")


def renew_if_outdated(job: Job) -> None:
    """For `run`: a finished audit says nothing of later commits, so another begins."""
    audit = job.past.findings.audit
    if job.project.mode == "security" and audit and audit.is_closed and not job.past.paused:
        with suppress(Failure):  # The turn reports it.
            if job.diff or job.workspace.tip() != audit.start.commit:
                job.ledger.append(rows.Resume(project=job.name, renew=True))


def _begin(job: Job, commit: str) -> None:
    """A known finding whose code has gone is fixed. One whose file has changed otherwise is examined again."""
    findings, repository = job.past.findings, job.repository
    start, changed = rows.Audit(project=job.name, commit=commit), None
    if findings.audited and repository.has(findings.audited):
        changed = set(repository.changed(findings.audited, commit))
    if job.diff and changed is not None and len(changed) <= _MOST_CHANGED:
        start.since = findings.audited
        start.files = [printable(path) for path in survey(repository, job.project, commit).in_scope if path in changed]
    elif job.diff:
        job.progress.note("there is no earlier audit to compare with, or too much has changed, so everything is read")
    source, updates = citations.Source(job, commit), []
    for finding in [each.finding for each in findings.standing() if each.status == "open" and each.finding.quote]:
        line = source.locate(finding.file, finding.quote, finding.line)
        if line != finding.line:
            updates.append(
                rows.FindingUpdate(project=job.name, id=finding.id, status="open" if line else "fixed", line=line or 0)
            )
        if line and (changed is None or finding.file in changed):
            text = (
                "Does this flaw still exist, now that its file has changed? If so, report it again. "
                f"{finding.file}:{line}: {finding.title}"
            )
            start.rechecks.append(rows.Vector(text=text, finding=finding.id))
    job.ledger.append(start, *updates)


def _vector(attempt: Attempt) -> rows.Vector | None:
    """None until there is a threat model. An idea of the user's goes first."""
    past = attempt.job.past
    if not (audit := past.findings.audit) or not audit.threat_model:
        return None
    idea = past.ideas.known.get(attempt.origin.idea or 0)
    return rows.Vector(text=idea.text) if idea else audit.next_vector()


def _threat_model(answer: dict[str, Any]) -> rows.ThreatModel:
    text = answer.get("threat_model")
    if not isinstance(text, str) or not text.strip():
        raise Dropped("agent_error", "the agent's answer has no `threat_model`", status="error")
    vectors = [
        rows.Vector(
            text=one_line(str(each["text"]), 400),
            owasp=threats.owasp_of(str(each.get("owasp"))),
            stride=threats.stride_of(str(each.get("stride"))),
        )
        for each in _items(answer, "vectors")
        if isinstance(each, dict) and each.get("text")
    ]
    return rows.ThreatModel(
        text=head(printable(text).strip(), 4000), vectors=list(dict.fromkeys(vectors))[:_MOST_VECTORS]
    )


def _items(answer: dict[str, Any], name: str) -> list[Any]:
    return items if isinstance(items := answer.get(name), list) else []
