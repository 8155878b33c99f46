"""`security`: a threat model, then one vector an experiment. The agent only reads, and its quotes are checked."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, ClassVar

from autoresearchd.agents.protocol import TEXT, Schema, list_of, object_of, one_of
from autoresearchd.base.errors import Blocked, Failure
from autoresearchd.base.text import count, head, one_line, printable
from autoresearchd.config import digests
from autoresearchd.experiment.prompt.layout import Section, bullets
from autoresearchd.log import rows, threats, wording
from autoresearchd.log.fold.findings import Known
from autoresearchd.loop.attempt import Attempt, Dropped
from autoresearchd.loop.job import Job
from autoresearchd.loop.modes import citations
from autoresearchd.loop.modes.debug import ending
from autoresearchd.loop.modes.mode import Mode, Proof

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
  exactly. End a quote before a secret's value: one with a placeholder in it is refused
- `learned`: what later experiments should know"""


class Security(Mode):
    name = "security"
    merges = False
    read_only = True
    builds_on_held = False  # A held repair may yet be rejected.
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
        if not proof.files.in_scope:
            raise Blocked("`scope` matches no tracked file, so there is nothing to audit. Correct it in the config.")

    def plan(self, job: Job, base: str, baseline: rows.Baseline) -> str | None:
        if (audit := job.past.findings.audit) is None or audit.is_closed or not _can_go_on(job, audit.start, base):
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
            Section("## Only these files are under review\n\nThe others were audited before.", bullets(changed), 3),
            Section("## The threat model", findings.audit.threat_model, 4),
            Section("## Known findings", bullets([wording.finding(each.finding) for each in findings.unresolved()]), 3),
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
        has_read = any(source.is_under_review(source.path_of(str(path))) for path in _items(attempt.answer, "examined"))
        if refused or str(attempt.answer.get("result")).strip().lower() != "disproven":
            raise ending("inconclusive", "\n".join(refused))
        raise ending("disproven", "") if has_read else ending("inconclusive", "it names no file that it has examined")


def renew_if_outdated(job: Job) -> None:
    """For `run`: a finished audit says nothing of later commits, so another begins."""
    with suppress(Failure):  # The turn reports it.
        if _closed_at(job) and (job.diff or shortfall(job)):
            job.log.append(rows.Resume(project=job.name, renew=True))


def renew_if_overtaken(job: Job) -> bool:
    """For `run`, whose audit may have begun some commits ago."""
    if is_overtaken := bool((commit := _closed_at(job)) and commit != job.workspace.tip()):
        job.log.append(rows.Resume(project=job.name, renew=True))
    return is_overtaken


def shortfall(job: Job) -> str | None:
    """Why a lack of findings says nothing of the code as it is now."""
    audit, tip = job.past.findings.audit, job.workspace.tip()
    if audit is None or (audit.start.commit, audit.start.evaluation) != (tip, digests.evaluation(job.project)):
        return f"{tip[:7]} has not been audited"
    if not audit.is_complete():
        return "the audit is unfinished"
    return None if audit.is_conclusive() else "every vector of the audit was inconclusive"


def _closed_at(job: Job) -> str | None:
    audit = job.past.findings.audit
    is_closed = job.project.mode == "security" and audit and audit.is_closed and not job.past.paused
    return audit.start.commit if audit and is_closed else None


def _can_go_on(job: Job, start: rows.Audit, commit: str) -> bool:
    """Not under another scope, nor on another line of history, such as the next pull request's."""
    is_same = start.evaluation == digests.evaluation(job.project)
    return is_same and job.repository.is_ancestor(start.commit, commit)


def _begin(job: Job, commit: str) -> None:
    findings, repository, source = job.past.findings, job.repository, citations.Source(job, commit)
    start = rows.Audit(project=job.name, commit=commit, evaluation=digests.evaluation(job.project))
    is_comparable = findings.audited_under == start.evaluation and repository.has(findings.audited)
    changed = set(repository.changed(findings.audited, commit)) if is_comparable else None
    updates, doubtful = [], set()
    for known, now in _followed(job, source):
        finding = known.finding
        if (now.status, now.file, now.line) != (known.status, finding.file, finding.line):
            updates.append(now)
        if source.is_in_scope(now.file) and (known.status == "fixed" or changed is None or now.file in changed):
            text = f"Does this flaw still exist? If so, report it again. {now.file}:{now.line}: {finding.title}"
            start.rechecks.append(rows.Vector(text=text, finding=finding.id))
            doubtful.add(now.file)
    if job.diff and changed is not None and len(changed) <= _MOST_CHANGED:
        start.since = findings.audited
        start.files = [printable(path) for path in sorted(changed | doubtful) if source.is_in_scope(path)]
    elif job.diff:
        job.progress.note("no earlier audit has this scope and goal, or too much has changed, so everything is read")
    job.log.append(start, *updates)


def _followed(job: Job, source: citations.Source) -> Iterator[tuple[Known, rows.FindingUpdate]]:
    """Each open finding as it stands now. A fixed one is open again if its code has outlived a repair, or is back."""
    for known in [each for each in job.past.findings.known.values() if each.finding.quote]:
        finding = known.finding
        may_be_back = known.status == "fixed" and not known.is_cleared
        if known.status == "open" or (may_be_back and source.locate(finding.file, finding.quote, finding.line)):
            yield known, source.follow(finding)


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
