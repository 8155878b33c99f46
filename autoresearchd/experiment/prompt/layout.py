"""Fitting the sections of a prompt into a fixed size."""

from dataclasses import dataclass

from autoresearchd.base.text import fit, printable

MOST_BYTES = 16_000


@dataclass(frozen=True)
class Section:
    """Where room is short, each section gets a share by its weight. What the short ones leave goes to the others."""

    lead: str  # Never cut. A section with no body is left out.
    body: str
    weight: float = 1
    keep_end: bool = False


def assemble(sections: list[Section]) -> str:
    shown = [section for section in sections if section.body]
    leads = [printable(section.lead) + "\n\n" if section.lead else "" for section in shown]
    bodies = [printable(section.body) for section in shown]
    room = MOST_BYTES - sum(len(lead.encode()) + 2 for lead in leads)
    weight = sum(section.weight for section in shown)
    for index in sorted(range(len(shown)), key=lambda index: len(bodies[index].encode()) / shown[index].weight):
        bodies[index] = _cut(bodies[index], int(room * shown[index].weight / weight), shown[index].keep_end)
        room, weight = room - len(bodies[index].encode()), weight - shown[index].weight
    return "\n\n".join(lead + body for lead, body in zip(leads, bodies, strict=True)) + "\n"


def bullets(lines: list[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def quoted(text: str) -> str:
    return "\n".join("    " + line for line in text.split("\n")) if text else ""


def _cut(body: str, most_bytes: int, keep_end: bool) -> str:
    """A list is cut between two items, since half of one may say the opposite."""
    cut = fit(body, most_bytes, keep_end=keep_end)
    return cut[: cut.rindex("\n- ")] + "\n…" if cut != body and not keep_end and "\n- " in cut else cut


def commands(lines: list[str]) -> str:
    return ", ".join(f"`{line}`" for line in lines)
