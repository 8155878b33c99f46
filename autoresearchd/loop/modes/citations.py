"""Checking an agent's security findings against the code, and folding those that are known already."""

import posixpath
from collections.abc import Iterator
from itertools import chain
from pathlib import PurePosixPath
from typing import Any

from autoresearchd.agents.protocol import TEXT, object_of, one_of
from autoresearchd.base.text import head, one_line, printable
from autoresearchd.git.repository import SUBMODULE
from autoresearchd.log import rows, threats
from autoresearchd.loop.attempt import Attempt
from autoresearchd.loop.job import Job
from autoresearchd.workspace import worktrees
from autoresearchd.workspace.path_rules import PathRules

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
        self._job, self._commit = job, commit
        self._repository, self._entries = job.repository, job.repository.entries(commit)
        self._rules, self._audit = PathRules(job.project, []), job.past.findings.audit
        self._only = set(self._audit.start.files) if self._audit and self._audit.start.since else None

    def path_of(self, cited: str) -> str:
        """An agent may give the full path, which leads through its worktree."""
        path, parent = PurePosixPath(posixpath.normpath(cited)), worktrees.parent_of(self._job.project)
        if path.is_relative_to(parent) and (inside := path.relative_to(parent).parts[1:]):
            return self._repository.relative("/".join(inside))
        return str(path)

    def is_in_scope(self, path: str) -> bool:
        return path in self._entries and self._rules.is_in_scope(path)

    def is_under_review(self, path: str) -> bool:
        return self.is_in_scope(path) and (self._only is None or path in self._only)

    def locate(self, path: str, quote: str, near: int) -> int | None:
        if path not in self._entries or self._entries[path].mode == SUBMODULE:
            return None
        text = self._repository.content(self._entries[path].object).decode(errors="replace")
        return threats.locate(quote, printable(text), near)

    def follow(self, finding: rows.Finding) -> rows.FindingUpdate:
        """Where a finding's code is now, or that it has gone."""
        for path in chain([finding.file], self._new_homes(finding)):
            if line := self.locate(path, finding.quote, finding.line):
                return rows.FindingUpdate(project=self._job.name, id=finding.id, status="open", file=path, line=line)
        return rows.FindingUpdate(project=self._job.name, id=finding.id, status="fixed")

    def _new_homes(self, finding: rows.Finding) -> Iterator[str]:
        """Files to which it may have moved since the last audit began, but for those with such a finding already."""
        repository, word = self._repository, max(finding.quote.split(), key=len, default="")
        hits = repository.git.maybe("grep", "--no-color", "-z", "-l", "-F", "-e", word, self._commit) or ""
        found = {repository.relative(hit.partition(":")[2]) for hit in hits.split("\0")[:-1]}
        if self._audit and repository.has(self._audit.start.commit):
            found &= set(repository.changed(self._audit.start.commit, self._commit))
        others = [each.finding for each in self._job.past.findings.unresolved()]
        taken = {each.file for each in others if each.quote == finding.quote}
        yield from (path for path in sorted(found - taken) if printable(path) == path)


def verified(attempt: Attempt, source: Source) -> tuple[list[rows.Finding], list[str]]:
    """The findings that hold up, and a line on each of the others."""
    findings = attempt.job.past.findings
    known, last_id = [each.finding for each in findings.known.values()], findings.last_id
    found: dict[int, rows.Finding] = {}
    refused = []
    for claim in _gravest(attempt):
        try:
            finding = _checked(claim, source)
        except ValueError as error:
            refused.append(f"a finding was refused: {error}")
            continue
        if same := next((each for each in (*known, *found.values()) if _is_same(each, finding, source)), None):
            attempt.note(f"the same as finding {same.id}")
        finding.id = same.id if same else (last_id := last_id + 1)
        if finding.id not in found or not threats.is_at_least(found[finding.id].severity, finding.severity):
            found[finding.id] = finding
    return list(found.values()), refused


def _gravest(attempt: Attempt) -> list[dict[str, Any]]:
    given, ranks = attempt.answer.get("findings"), {name: -rank for rank, name in enumerate(threats.SEVERITIES)}
    claims = [each if isinstance(each, dict) else {} for each in (given if isinstance(given, list) else [])]
    if len(claims) > _MOST:
        attempt.note(f"of {len(claims)} findings, only the {_MOST} gravest were taken")
        claims.sort(key=lambda claim: ranks.get(str(claim.get("severity")).strip().lower(), 1))
    return claims[:_MOST]


def _checked(claim: dict[str, Any], source: Source) -> rows.Finding:
    text = {name: str(claim.get(name) or "").strip() for name in SCHEMA["properties"]}
    text |= {"severity": text["severity"].lower(), "category": threats.owasp_of(text["category"])}
    is_valid = {
        "severity": text["severity"] in threats.SEVERITIES,
        "line": text["line"].isdecimal() and len(text["line"]) < 10,
    }
    if lacking := [name for name in text if not is_valid.get(name, bool(text[name])) and name != "title"]:
        raise ValueError(f"it has no valid {', '.join(lacking)}")
    file, claimed, quote = source.path_of(text["file"]), int(text["line"]), printable(text["quote"])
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
