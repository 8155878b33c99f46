"""The code that a security finding quotes, as one commit has it."""

import posixpath
from pathlib import PurePosixPath

from autoresearchd.base.text import printable
from autoresearchd.git.repository import SUBMODULE
from autoresearchd.log import rows, threats
from autoresearchd.log.fold.findings import Findings
from autoresearchd.log.words import FindingStatus
from autoresearchd.workspace import places
from autoresearchd.workspace.scope.path_rules import PathRules
from autoresearchd.workspace.workspace import Workspace


class Source:
    """The files of one commit, seen from the present audit."""

    def __init__(self, workspace: Workspace, findings: Findings, commit: str) -> None:
        self._project = workspace.project
        self._repository = workspace.repository
        self._findings = findings
        self._commit = commit
        self._entries = self._repository.entries(commit)
        self._rules = PathRules(self._project, [])

    def path_of(self, cited: str) -> str:
        """The project's path for one that an agent gave, which may be a full path through its worktree."""
        path = PurePosixPath(posixpath.normpath(cited))
        for folder in path.parents:
            if places.is_worktree_name(folder.name, self._project.name):
                return self._repository.relative(str(path.relative_to(folder)))
        return str(path)

    def is_in_scope(self, path: str) -> bool:
        return path in self._entries and self._rules.is_in_scope(path)

    def is_audited(self, path: str) -> bool:
        """Whether a file is in scope, and among those that changed if the audit reads only those."""
        audit = self._findings.audit
        if audit and audit.start.since and path not in audit.start.files:
            return False
        return self.is_in_scope(path)

    def locate(self, path: str, quote: str, near: int) -> int | None:
        """The line nearest to `near` on which a quote begins."""
        entry = self._entries.get(path)
        if entry is None or entry.mode == SUBMODULE:
            return None
        text = self._repository.content(entry.object).decode(errors="replace")
        return threats.locate(quote, printable(text), near)

    def follow(self, finding: rows.Finding) -> rows.FindingUpdate:
        """Where a finding's code is now, or that it has gone."""
        update = self._found_in([finding.file], finding) or self._found_in(self._possible_new_files(finding), finding)
        return update or rows.FindingUpdate(project=self._project.name, id=finding.id, status=FindingStatus.FIXED)

    def _found_in(self, files: list[str], finding: rows.Finding) -> rows.FindingUpdate | None:
        for file in files:
            if line := self.locate(file, finding.quote, finding.line):
                name = self._project.name
                return rows.FindingUpdate(project=name, id=finding.id, status=FindingStatus.OPEN, file=file, line=line)
        return None

    def _possible_new_files(self, finding: rows.Finding) -> list[str]:
        """Files to which a quote may have moved since the last audit began, but for those with such a finding."""
        longest_word = max(finding.quote.split(), key=len, default="")
        files = self._files_with(longest_word)
        audit = self._findings.audit
        if audit and self._repository.has(audit.start.commit):
            files.intersection_update(self._repository.changed(audit.start.commit, self._commit))
        for known in self._findings.unresolved():
            if known.finding.quote == finding.quote:
                files.discard(known.finding.file)
        return [path for path in sorted(files) if printable(path) == path]

    def _files_with(self, word: str) -> set[str]:
        listing = self._repository.git.maybe("grep", "--no-color", "-z", "-l", "-F", "-e", word, self._commit) or ""
        hits = listing.split("\0")[:-1]  # Each is `commit:path`.
        return {self._repository.relative(hit.partition(":")[2]) for hit in hits}
