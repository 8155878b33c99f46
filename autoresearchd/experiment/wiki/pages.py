"""What the wiki's pages are called, and what they say."""

import hashlib
import re
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

from autoresearchd.base.markdown import longest_backticks, plain
from autoresearchd.base.text import count, head, printable
from autoresearchd.experiment.wiki.bookmark import Bookmark
from autoresearchd.log import records, rows, wording
from autoresearchd.log.fold import memory
from autoresearchd.log.words import Reason, Status

HOME = "index.md"
IMPORTED = "imported.md"
IMPORTED_HEADING = [
    "# Imported runs (unverified)",
    "",
    "These come from other tools' logs, oldest first. None was measured or checked here, and a `keep` may be noise.",
    "",
]

_MOST_DIFF = 30_000
_LONGEST_NAME = 80
_UNSAFE_IN_A_NAME = re.compile(r"[^a-z0-9_.]+")
_ENTRY = re.compile(r"- \[#(\d+)\]")


class IndexKind(StrEnum):
    OUTCOMES = "outcomes"
    FILES = "files"


@dataclass(frozen=True)
class Index:
    """A page that lists the experiments that had one outcome, or that changed one file."""

    kind: IndexKind
    title: str

    @property
    def path(self) -> str:
        name = _UNSAFE_IN_A_NAME.sub("-", self.title.lower())
        name = name[-_LONGEST_NAME:].strip(".")
        if name != self.title:  # Two titles may have come to the same name.
            name += "-" + hashlib.sha256(self.title.encode()).hexdigest()[:6]
        return f"{self.kind}/{name}.md"


def home(project: str, bookmark: Bookmark) -> list[str]:
    """Write the first page, which links to every index."""
    outcomes = bookmark.indexes.get(IndexKind.OUTCOMES, {})
    files = bookmark.indexes.get(IndexKind.FILES, {})
    total = count(sum(outcomes.values()), "experiment")
    lines = []
    if bookmark.specifications:
        lines += [f"# {wording.exploratory(bookmark.specifications)}", ""]
    lines += [f"# {plain(project)}", "", f"{total}, each with a page in `attempts/`. Edits here are not kept."]
    if bookmark.imported:
        lines += ["", f"Also [{count(bookmark.imported, 'imported run')}]({IMPORTED}), unverified."]
    lines += _links_to_indexes("By outcome", IndexKind.OUTCOMES, outcomes)
    lines += _links_to_indexes("By file", IndexKind.FILES, files)
    return lines


def attempt(row: rows.Experiment) -> list[str]:
    """Write the page of one experiment."""
    lines = [f"# #{row.id} {plain(wording.title(row))}", ""]
    lines += [f"- **{name}:** {text}" for name, text in _facts(row).items() if text]
    if row.threat_model:
        lines += _code_block("Threat model", "text", row.threat_model.text)
    lines += _code_block("Verdict", "text", row.detail)
    patch = records.read(row.project, row.id, "patch").decode(errors="replace")
    lines += _code_block("Diff", "diff", head(patch, _MOST_DIFF))
    return lines


def attempt_path(number: int) -> str:
    return f"attempts/{number:04d}.md"


def indexes_of(row: rows.Experiment) -> list[Index]:
    by_outcome = Index(IndexKind.OUTCOMES, memory.outcome(row.status, row.reason))
    by_file = [Index(IndexKind.FILES, path) for path in row.files]
    return [by_outcome, *by_file]


def entry(row: rows.Experiment) -> str:
    """Write an experiment's line in an index."""
    verdict = f"{row.status}, {row.reason}"
    if row.metric and row.metric.gain is not None:
        verdict += f", gain {wording.percent(row.metric.gain)}"
    return f"- [#{row.id}](../{attempt_path(row.id)}) ({verdict}) {plain(wording.title(row))}"


def id_in_entry(line: str) -> int | None:
    if found := _ENTRY.match(line):
        return int(found[1])
    return None


def imported_run(row: rows.Imported) -> str:
    line = f"{row.source}, run {row.run} ({wording.claim(row)}): {row.description}"
    notes = {"commit": row.commit, "hypothesis": row.hypothesis, "learned": row.learned, "next": row.next}
    for name, text in notes.items():
        if text:
            line += f"; {name}: {text}"
    return f"- {plain(line)}"


def _links_to_indexes(heading: str, kind: IndexKind, sizes: dict[str, int]) -> list[str]:
    lines = ["", f"## {heading}", ""]
    for title, size in sorted(sizes.items()):
        if size:
            lines.append(f"- [{plain(title)}]({Index(kind, title).path}): {size}")
    return lines


def _facts(row: rows.Experiment) -> dict[str, str]:
    facts = {"Outcome": f"{row.status} ({row.reason}), {row.time.astimezone():%Y-%m-%d %H:%M}"}
    if row.status == Status.ERROR:
        facts["Caution"] = "an error says nothing about the idea, which may be tried again"
    if row.reason == Reason.UNDECIDED:
        facts["Caution"] = "this was not decided: measuring ran out of time, and the idea may be tried again"
    if row.revisits:
        facts["Revisits"] = f"[#{row.revisits}]({row.revisits:04d}.md)"
    facts["Files"] = ", ".join(_link_to_file(path) for path in row.files)
    facts["Evidence"] = plain(wording.grounds(row))
    facts["Behaviour"] = plain(wording.behaviour(row))
    for finding in row.findings:
        facts[f"Finding {finding.id}"] = plain(f"{wording.finding(finding)}. {finding.scenario}")
    facts["Hypothesis"] = plain(row.hypothesis)
    facts["Learned"] = plain(row.learned)
    facts["Next"] = plain(row.next)
    facts["Question"] = plain(row.question)
    facts["Notes"] = plain("; ".join(row.notes))
    return facts


@lru_cache(maxsize=1024)
def _link_to_file(path: str) -> str:
    index = Index(IndexKind.FILES, path)
    return f"[{plain(path)}](../{index.path})"


def _code_block(heading: str, language: str, text: str) -> list[str]:
    if not text:
        return []
    fence = "`" * max(3, longest_backticks(text) + 1)
    return ["", f"## {heading}", "", fence + language, printable(text).rstrip("\n"), fence]
