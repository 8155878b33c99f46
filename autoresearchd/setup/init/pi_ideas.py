"""Reading pi-autoresearch's list of ideas, and queueing them for a new project."""

import re

from autoresearchd.base.errors import Failure
from autoresearchd.base.text import count, fit, one_line
from autoresearchd.config.schema import Project
from autoresearchd.log import reader, rows, wording
from autoresearchd.log.log import Log
from autoresearchd.setup.terminal import say
from autoresearchd.worker import backlog

_IDEA_BYTES = 600

_BULLET = r"(?:[-*+]|\d+[.)])\s+"
_INDENT_OF_BULLET = re.compile(rf"^([ \t]*){_BULLET}", re.MULTILINE)
_BULLET_AND_BOX = re.compile(rf"^{_BULLET}(\[ \]\s*)?")
_TICKED_OFF = re.compile(r"\[[xX]\]|~~")
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_HEADING_OF_ENDED = re.compile(r"(?i)#+\W*(already )?(tried|done|completed|rejected|failed|discarded|dead ends?)\b")


def parse(markdown: str) -> list[str]:
    """List the ideas that still wait: the items of the text's lists, or its lines if it has no list."""
    indents = [len(indent) for indent in _INDENT_OF_BULLET.findall(markdown)]
    items = []
    for lines in _open_sections(markdown):
        items += _items(lines, top_indent=min(indents, default=0), is_list=bool(indents))
    waiting = [item for item in items if _is_waiting(item)]
    return [fit(one_line(item, _IDEA_BYTES), _IDEA_BYTES) for item in waiting]


def queue(project: Project, ideas: list[str]) -> None:
    """Queue the ideas that the project has never had, and tell the user."""
    new = _new_ideas(project, ideas)
    if not new:
        return
    log = Log()
    for queued, text in enumerate(new):
        try:
            backlog.add(log, project, text)
        except Failure as failure:
            say(f"Queued {queued} of your {count(len(new), 'idea')}. {failure}")
            return
    say(f"Queued {count(len(new), 'idea')}: `{wording.command('idea', project)}` lists them.")


def _open_sections(markdown: str) -> list[list[str]]:
    """Split the lines at each heading, and leave out those under a heading such as "Tried"."""
    sections: list[list[str]] = [[]]
    is_open = True
    for line in _COMMENT.sub("", markdown).split("\n"):
        if line.startswith("#"):
            is_open = not _HEADING_OF_ENDED.match(line)
            sections.append([])
        elif is_open and line.strip():
            sections[-1].append(line)
    return sections


def _items(lines: list[str], *, top_indent: int, is_list: bool) -> list[str]:
    """Split the lines of one section into items, each with what is indented below it."""
    items: list[str] = []
    for line in lines:
        indent = len(line) - len(line.lstrip())
        continues_item = bool(items and items[-1]) and indent > top_indent
        if continues_item:
            items[-1] += " " + line.strip()
        elif not is_list or re.match(_BULLET, line.lstrip()):
            items.append(_BULLET_AND_BOX.sub("", line.strip()))
    return items


def _is_waiting(item: str) -> bool:
    has_words = re.search(r"\w", item) is not None
    return has_words and not _TICKED_OFF.match(item)


def _new_ideas(project: Project, ideas: list[str]) -> list[str]:
    """Drop the ideas that are repeated or already in the log, whatever their case."""
    if not ideas:
        return []  # The log may be long, and need not be read.
    new = {text.casefold(): text for text in ideas}
    for row in reader.Cursor().advance():
        if isinstance(row, rows.Idea) and row.project == project.name:
            new.pop(row.text.casefold(), None)
    return list(new.values())
