"""Reading a list of ideas in Markdown, as agents write it for pi-autoresearch."""

import re
from dataclasses import dataclass

from autoresearchd.base.text import fit, one_line, printable
from autoresearchd.exchange.other_tools import idea_marks
from autoresearchd.log.words import IdeaStatus

_IDEA_BYTES = 600

# How deep a line lies in the outline. A heading's depth is its level, from 1 to 6.
_DEPTH_OF_LABEL = 7
_DEPTH_OF_ITEM = 8  # Plus its indent.

_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_UNDERLINED = re.compile(r"^([^\W\d].*)\n(?:===+|---+) *$", re.MULTILINE)
_HEADING = re.compile(r"(#{1,6})(?![#\d])")  # Not `#12`, which refers to a run.
_LABEL = re.compile(r".*:[*_]*|\*\*[^*]+\*\*")  # Such as `Dead ends:`.
_BULLET = re.compile(r"(?:[-*+•]|\d+[.)])\s+(?:\[ \]\s*)?")


@dataclass(frozen=True)
class Listed:
    text: str
    status: IdeaStatus  # PROPOSED, TRIED or REJECTED.


@dataclass
class _Entry:
    """A heading or an item, with its depth."""

    depth: int
    text: str
    is_idea: bool


@dataclass
class _Idea:
    parts: list[str]
    status: IdeaStatus

    def listed(self) -> Listed:
        text = " - ".join(idea_marks.without_marks(part) for part in self.parts)
        return Listed(fit(one_line(text, _IDEA_BYTES), _IDEA_BYTES), self.status)


@dataclass(frozen=True)
class _Place:
    """What the lines below a heading or an item take from it."""

    depth: int
    status: IdeaStatus
    idea: _Idea | None = None


def parse(markdown: str) -> list[Listed]:
    """List the items of the text's lists, each with what is indented below it. If it has no list, list its lines."""
    ideas: list[_Idea] = []
    above: list[_Place] = []
    for entry in _outline(markdown):
        above = [place for place in above if place.depth < entry.depth]
        parent = above[-1] if above else _Place(0, IdeaStatus.PROPOSED)
        if not entry.is_idea:
            above.append(_Place(entry.depth, idea_marks.of_heading(entry.text) or parent.status))
            continue
        status = idea_marks.of_item(entry.text) or parent.status
        if parent.idea and _is_part_of(parent.idea, entry.text):
            idea = parent.idea
            idea.parts.append(entry.text)
        else:
            idea = _Idea([entry.text], status)
            ideas.append(idea)
        above.append(_Place(entry.depth, idea.status, idea))
    listed = [idea.listed() for idea in ideas]
    return [each for each in listed if re.search(r"\w", each.text)]


def _is_part_of(idea: _Idea, nested: str) -> bool:
    """Below an idea that waits, an item that is ticked or struck out is an idea of its own."""
    return idea.status != IdeaStatus.PROPOSED or idea_marks.of_item(nested) is None


def _outline(markdown: str) -> list[_Entry]:
    text = _UNDERLINED.sub(r"## \1", _COMMENT.sub("", printable(markdown)))
    lines = [
        line.expandtabs(4).replace("\N{NO-BREAK SPACE}", " ").rstrip() for line in text.split("\n") if line.strip()
    ]
    has_list = any(_BULLET.match(line.lstrip()) for line in lines)
    entries: list[_Entry] = []
    for line in lines:
        words = line.lstrip()
        depth = _DEPTH_OF_ITEM + len(line) - len(words)
        if heading := _HEADING.match(line):
            entries.append(_Entry(len(heading[1]), line.strip("# "), is_idea=False))
        elif bullet := _BULLET.match(words):
            item = words[bullet.end() :]
            entries.append(_Entry(depth, item, is_idea=not idea_marks.is_only_a_heading(item)))
        elif entries and entries[-1].is_idea and depth > entries[-1].depth:
            entries[-1].text += " " + words
        elif _LABEL.fullmatch(words):
            entries.append(_Entry(_DEPTH_OF_LABEL, words, is_idea=False))
        elif not has_list:
            entries.append(_Entry(depth, words, is_idea=True))
    return entries
