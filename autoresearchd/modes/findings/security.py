"""`security`: a threat model, then one vector an experiment. The agent only reads, and its quotes are checked."""

from collections.abc import Mapping
from typing import Any, ClassVar

from autoresearchd.agents.protocol import TEXT, Schema, list_of, object_of, one_of
from autoresearchd.base.errors import Blocked
from autoresearchd.base.text import bullets, count, head, one_line, printable
from autoresearchd.experiment.bench import Bench
from autoresearchd.experiment.mode import Mode, Proof, RunFlags
from autoresearchd.experiment.model import Errored, Found, Plan, Proposal, Result
from autoresearchd.experiment.prompt.layout import Section
from autoresearchd.log import rows, threats, wording
from autoresearchd.log.fold.past import Past
from autoresearchd.log.words import IdeaStatus, Reason
from autoresearchd.modes.findings import audits, citations, claims
from autoresearchd.modes.findings.source import Source
from autoresearchd.workspace.scope.survey import Survey

_MOST_VECTORS = 12
_OWASP = "; ".join(f"{code} {category.name}" for code, category in threats.OWASP.items())
_INSTRUCTIONS = (
    "You are one step of an unattended security review, which the owner of this code has asked for. Nobody can "
    "answer you now. Read the code. Run nothing, attack nothing and change nothing.\n\n"
    "End with a JSON object on one line, with a `description` of at most 70 characters and the "
    "fields named below.\n\n"
    f"OWASP: {_OWASP}.\n"
    f"STRIDE: {', '.join(threats.STRIDE)}."
)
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
_VECTOR = object_of({"text": TEXT, "owasp": one_of(threats.OWASP), "stride": one_of(threats.STRIDE)})


def answer_holds_up(proposal: Proposal, bench: Bench) -> Result:
    vector = _vector(proposal.plan, bench.past)
    if vector is None:
        return _threat_model(proposal.answer)
    return _examination(vector, proposal, bench)


class Security(Mode):
    name = "security"
    checks = (answer_holds_up,)
    commands_may_fail = True
    read_only = True
    builds_on_held = False  # A held repair may yet be rejected.
    queues_next_ideas = False
    instructions = _INSTRUCTIONS
    answer_fields: ClassVar[Mapping[str, Schema]] = {
        "threat_model": TEXT,
        "vectors": list_of(_VECTOR),
        "result": claims.RESULT,
        "examined": list_of(TEXT),
        "findings": list_of(citations.SCHEMA),
    }
    allowed_flags = RunFlags(fix=True, diff=True, at_head=True)

    def prove(self, baseline: rows.Baseline, files: Survey, earlier: rows.Baseline | None) -> Proof:
        """Nothing of the project's is run."""
        if not files.in_scope:
            raise Blocked("`scope` matches no tracked file, so there is nothing to audit. Correct it in the config.")
        return Proof()

    def prepare(self, base: str) -> None:
        if not audits.can_go_on(self._workspace, self._log.past.findings, base):
            self._begin_audit(base)

    def why_finished(self, base: str, baseline: rows.Baseline) -> str | None:
        past = self._log.past
        audit = past.findings.audit
        assert audit
        if not audit.is_complete():
            return None
        if not audit.threat_model:
            return "nothing has changed since the last audit"
        if past.ideas.having(IdeaStatus.PROPOSED):
            return None
        return "every vector has been examined"

    def can_try_ideas(self) -> bool:
        """An idea is examined as a vector, and the threat model comes before those."""
        audit = self._log.past.findings.audit
        return bool(audit and audit.threat_model)

    def brief(self, plan: Plan) -> list[Section]:
        findings = self._log.past.findings
        assert findings.audit
        vector = _vector(plan, self._log.past)
        task = [Section("## The task", _MODEL_TASK, 3)]
        if vector:
            task = [Section("## The task", _VECTOR_TASK, 3), Section("## The vector", _describe(vector), 2)]
        changed = bullets(findings.audit.start.files)
        known = bullets([wording.finding(each.finding) for each in findings.unresolved()])
        return [
            *task,
            Section("## Only these files are under review\n\nThe others were audited before.", changed, 3),
            Section("## The threat model", findings.audit.threat_model, 4),
            Section("## Known findings", known, 3),
        ]

    def includes_file(self, plan: Plan, path: str, *, is_new: bool) -> bool:
        return False

    def describe(self, proposal: Proposal, files: list[str]) -> str:
        vector = _vector(proposal.plan, self._log.past)
        if vector:
            return one_line(vector.text, 100)
        return "threat model"

    def is_outdated(self) -> bool:
        if self._audited_commit() is None:
            return False
        return self._flags.diff or audits.shortfall(self._workspace, self._log.past.findings) is not None

    def is_overtaken(self) -> bool:
        return self._audited_commit() not in (None, self._workspace.tip())

    def _audited_commit(self) -> str | None:
        """The commit of the last audit, if that is finished and the user has not paused the project."""
        past = self._log.past
        audit = past.findings.audit
        if audit and audit.is_closed and not past.paused:
            return audit.start.commit
        return None

    def _begin_audit(self, commit: str) -> None:
        start, updates = audits.begin(self._workspace, self._log.past.findings, commit, only_changes=self._flags.diff)
        if self._flags.diff and not start.since:
            self._progress.note(
                "no earlier audit has this scope and goal, or too much has changed, so everything is read"
            )
        self._log.append(start, *updates)


def _vector(plan: Plan, past: Past) -> rows.Vector | None:
    """What an experiment examines. It is None until there is a threat model. An idea of the user's goes first."""
    audit = past.findings.audit
    if not (audit and audit.threat_model):
        return None
    if idea := past.ideas.known.get(plan.idea or 0):
        return rows.Vector(text=idea.text)
    return audit.next_vector()


def _describe(vector: rows.Vector) -> str:
    categories = ", ".join(filter(None, (vector.owasp, vector.stride)))
    return f"{vector.text} ({categories or 'from the owner'})"


def _threat_model(answer: Mapping[str, Any]) -> Found | Errored:
    text = answer.get("threat_model")
    if not isinstance(text, str) or not text.strip():
        return Errored(Reason.AGENT_ERROR, "the agent's answer has no `threat_model`")
    given = [each for each in claims.items_of(answer, "vectors") if isinstance(each, dict) and each.get("text")]
    vectors = list(dict.fromkeys(map(_read_vector, given)))[:_MOST_VECTORS]
    model = rows.ThreatModel(text=head(printable(text).strip(), 4000), vectors=vectors)
    return Found(Reason.INCONCLUSIVE, f"the threat model, with {count(len(vectors), 'vector')}", threat_model=model)


def _read_vector(given: Mapping[str, Any]) -> rows.Vector:
    return rows.Vector(
        text=one_line(str(given["text"]), 400),
        owasp=threats.owasp_of(str(given.get("owasp"))),
        stride=threats.stride_of(str(given.get("stride"))),
    )


def _examination(vector: rows.Vector, proposal: Proposal, bench: Bench) -> Found:
    answer = proposal.answer
    source = Source(bench.workspace, bench.past.findings, proposal.plan.base)
    verified = citations.verify(claims.items_of(answer, "findings"), source, bench.past.findings, bench.note)
    refusals = "\n".join(verified.refusals)
    if verified.findings:
        return Found(Reason.CONFIRMED, refusals, verified.findings, vector)
    if refusals or claims.result_of(answer) != Reason.DISPROVEN:
        return Found(Reason.INCONCLUSIVE, refusals, vector=vector)

    examined = [source.path_of(str(path)) for path in claims.items_of(answer, "examined")]
    if not any(map(source.is_audited, examined)):
        return Found(Reason.INCONCLUSIVE, "it names no file that it has examined", vector=vector)
    return Found(Reason.DISPROVEN, vector=vector)
