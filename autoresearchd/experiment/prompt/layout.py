"""Fitting the sections of a prompt into a fixed size."""

from dataclasses import dataclass

from autoresearchd.base.text import fit, printable

MOST_BYTES = 16_000

_BLANK_LINE = "\n\n"
_NEXT_BULLET = "\n- "


@dataclass(frozen=True)
class Section:
    """A part of a prompt. One with no body is left out."""

    lead: str  # The heading and what introduces the body. It is never cut.
    body: str
    weight: float = 1  # Where room is short, each section gets a share by its weight.
    keep_end: bool = False  # A body that is too long loses its beginning, and not its end.
    own_room: int = 0  # It is cut to so many bytes, which come on top of `MOST_BYTES`.


def assemble(sections: list[Section]) -> str:
    """Join the sections into a prompt. Those with no room of their own share `MOST_BYTES`."""
    shown = [section for section in sections if section.body]
    leads = [_lead(section) for section in shown]
    room = MOST_BYTES - sum(_size(lead + _BLANK_LINE) for lead in leads)
    bodies = _fit_bodies(shown, room)
    parts = [lead + body for lead, body in zip(leads, bodies, strict=True)]
    return _BLANK_LINE.join(parts) + "\n"


def _lead(section: Section) -> str:
    if not section.lead:
        return ""
    return printable(section.lead) + _BLANK_LINE


def _fit_bodies(sections: list[Section], room: int) -> list[str]:
    """Cut each body to its share of the room. The short ones go first, so that what they leave goes to the others."""
    bodies = [printable(section.body) for section in sections]
    sharing = []
    for index, section in enumerate(sections):
        if section.own_room:
            bodies[index] = fit(bodies[index], section.own_room)
        else:
            sharing.append(index)
    weight_left = sum(sections[index].weight for index in sharing)

    def size_for_its_weight(index: int) -> float:
        return _size(bodies[index]) / sections[index].weight

    for index in sorted(sharing, key=size_for_its_weight):
        section = sections[index]
        share = int(room * section.weight / weight_left)
        bodies[index] = _cut(bodies[index], share, keep_end=section.keep_end)
        room -= _size(bodies[index])
        weight_left -= section.weight
    return bodies


def _cut(body: str, most_bytes: int, *, keep_end: bool) -> str:
    cut = fit(body, most_bytes, keep_end=keep_end)
    if cut == body or keep_end or _NEXT_BULLET not in cut:
        return cut
    # A list is cut between two items, since half of one may say the opposite.
    whole_items = cut.rpartition(_NEXT_BULLET)[0]
    return whole_items + "\n…"


def _size(text: str) -> int:
    return len(text.encode())
