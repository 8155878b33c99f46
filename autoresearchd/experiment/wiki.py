"""A project's experiments as Markdown pages, for agents and people. All of it follows from the log."""

import hashlib
import re
import shutil
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import msgspec

from autoresearchd.base import locks, paths
from autoresearchd.base.text import count, head, plain, printable
from autoresearchd.log import log, reader, records, rows, wording
from autoresearchd.log.fold import memory

_MOST_DIFF = 30_000
_LINK = re.compile(r"- \[#(\d+)\]")
_IMPORTED_HEADING = [
    "# Imported runs (unverified)",
    "",
    "These come from other tools' logs, oldest first. None was measured or checked here, and a `keep` may be noise.",
    "",
]


class _Progress(msgspec.Struct):
    seal: str = ""
    cursor: reader.Cursor = msgspec.field(default_factory=reader.Cursor)
    last_id: int = 0
    specifications: int = 0
    imported: int = 0
    indexes: dict[str, dict[str, int]] = {}  # By `outcomes` and `files`: each page's title and number of entries.


def update(project: str) -> Path:
    """Bring the wiki up to date, and return its folder. One that was left half written is made anew."""
    folder = paths.wiki_dir(project)
    marker = folder / ".progress.json"
    with locks.hold(f"wiki-{paths.tag(project)}"):
        progress = _take(marker)
        new = [row for row in progress.cursor.advance() if row.project == project]
        changed = _changed(project, new, progress.last_id)
        imported = [row for row in new if isinstance(row, rows.Imported)]
        if changed or imported or not (folder / "index.md").exists():
            _Pages(folder, progress).write(project, changed, imported)
        progress.seal = log.seal(progress.cursor.offset)
        marker.write_bytes(msgspec.json.encode(progress))
    return folder


def _take(marker: Path) -> _Progress:
    try:
        progress = msgspec.json.decode(marker.read_bytes(), type=_Progress)
        marker.unlink()
        if progress.seal == log.seal(progress.cursor.offset):
            return progress
    except (OSError, msgspec.DecodeError, UnicodeError):
        pass
    shutil.rmtree(marker.parent, ignore_errors=True)
    marker.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    return _Progress()


def _changed(project: str, new: list[rows.Known], last_id: int) -> list[rows.Experiment]:
    """The experiments that have closed, and the older ones whose outcome has changed."""
    older = {row.id for row in new if isinstance(row, rows.Resolution | rows.Landing) and row.id <= last_id}
    revised = [row for row in reader.experiments(reader.Cursor(), project) if row.id in older] if older else []
    return revised + reader.fold_experiments(new)


class _Pages:
    def __init__(self, folder: Path, progress: _Progress) -> None:
        self._folder, self._progress = folder, progress

    def write(self, project: str, changed: list[rows.Experiment], imported: list[rows.Imported]) -> None:
        entries: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._withdraw([row for row in changed if row.id <= self._progress.last_id])
        for row in changed:
            self._save(f"attempts/{row.id:04d}.md", _attempt(row))
            for index in [
                ("outcomes", memory.outcome(row.status, row.reason)),
                *(("files", each) for each in row.files),
            ]:
                entries[index].append(_entry(row))
            self._progress.specifications += row.is_specification and row.id > self._progress.last_id
            self._progress.last_id = max(self._progress.last_id, row.id)
        for (kind, title), lines in entries.items():
            sizes = self._progress.indexes.setdefault(kind, {})
            heading = [] if title in sizes else [f"# {plain(title)}", ""]
            self._save(_page(kind, title), heading + lines, "a")
            sizes[title] = sizes.get(title, 0) + len(lines)
        if imported:
            heading = [] if self._progress.imported else _IMPORTED_HEADING
            self._save("imported.md", heading + [_imported(row) for row in imported], "a")
            self._progress.imported += len(imported)
        self._save("index.md", self._index(project))

    def _withdraw(self, revised: list[rows.Experiment]) -> None:
        """Take their old entries out of the indexes."""
        numbers, files = {str(row.id) for row in revised}, {path for row in revised for path in row.files}
        for kind, sizes in self._progress.indexes.items() if revised else ():
            for title in [title for title in sizes if kind == "outcomes" or title in files]:
                file = self._folder / _page(kind, title)
                old = file.read_text(encoding="utf-8").splitlines() if file.exists() else []
                kept = [line for line in old if not ((link := _LINK.match(line)) and link[1] in numbers)]
                sizes[title] -= len(old) - len(kept)
                self._save(_page(kind, title), kept)

    def _index(self, project: str) -> list[str]:
        indexes = self._progress.indexes
        total = count(sum(indexes.get("outcomes", {}).values()), "experiment")
        lines = [f"# {plain(project)}", "", f"{total}, each with a page in `attempts/`. Edits here are not kept."]
        if self._progress.specifications:
            lines[:0] = [f"# {wording.exploratory(self._progress.specifications)}", ""]
        if self._progress.imported:
            lines += ["", f"Also [{count(self._progress.imported, 'imported run')}](imported.md), unverified."]
        for kind, heading in (("outcomes", "By outcome"), ("files", "By file")):
            sizes = sorted(indexes.get(kind, {}).items())
            lines += ["", f"## {heading}", ""]
            lines += [f"- [{plain(title)}]({_page(kind, title)}): {size}" for title, size in sizes if size]
        return lines

    def _save(self, page: str, lines: Iterable[str], mode: str = "w") -> None:
        (self._folder / page).parent.mkdir(exist_ok=True)
        with (self._folder / page).open(mode, encoding="utf-8") as file:
            file.writelines(line + "\n" for line in lines)


def _page(kind: str, title: str) -> str:
    name = re.sub(r"[^a-z0-9_.]+", "-", title.lower())[-80:].strip(".")
    return f"{kind}/{name}{'' if name == title else '-' + hashlib.sha256(title.encode()).hexdigest()[:6]}.md"


def _entry(row: rows.Experiment) -> str:
    gain = f", gain {wording.percent(row.metric.gain)}" if row.metric and row.metric.gain is not None else ""
    return f"- [#{row.id}](../attempts/{row.id:04d}.md) ({row.status}, {row.reason}{gain}) {plain(wording.title(row))}"


def _imported(row: rows.Imported) -> str:
    notes = {"commit": row.commit, "hypothesis": row.hypothesis, "learned": row.learned, "next": row.next}
    told = "".join(f"; {name}: {text}" for name, text in notes.items() if text)
    return "- " + plain(f"{row.source}, run {row.run} ({wording.claim(row)}): {row.description}{told}")


def _attempt(row: rows.Experiment) -> list[str]:
    facts = {
        "Outcome": f"{row.status} ({row.reason}), {row.time.astimezone():%Y-%m-%d %H:%M}",
        "Caution": "an error says nothing about the idea, which may be tried again" * (row.status == "error"),
        "Revisits": f"[#{row.revisits}]({row.revisits:04d}.md)" if row.revisits else "",
        "Files": ", ".join(f"[{plain(path)}](../{_page('files', path)})" for path in row.files),
        "Evidence": plain(wording.grounds(row)),
        **{f"Finding {each.id}": plain(f"{wording.finding(each)}. {each.scenario}") for each in row.findings},
        "Hypothesis": plain(row.hypothesis),
        "Learned": plain(row.learned),
        "Next": plain(row.next),
        "Question": plain(row.question),
        "Notes": plain("; ".join(row.notes)),
    }
    lines = [f"# #{row.id} {plain(wording.title(row))}", ""]
    lines += [f"- **{name}:** {text}" for name, text in facts.items() if text]
    patch = head(records.read(row.project, row.id, "patch").decode(errors="replace"), _MOST_DIFF)
    lines += _block("Threat model", "text", row.threat_model.text if row.threat_model else "")
    return lines + _block("Verdict", "text", row.detail) + _block("Diff", "diff", patch)


def _block(heading: str, language: str, text: str) -> list[str]:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return ["", f"## {heading}", "", fence + language, printable(text).rstrip("\n"), fence] if text else []
