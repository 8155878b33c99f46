"""What waits for the user, each with the command that settles it."""

from collections.abc import Iterator

from msgspec import Struct

from autoresearchd.base.text import count, one_line
from autoresearchd.config.schema import Project
from autoresearchd.log import wording
from autoresearchd.log.fold.history import Past
from autoresearchd.log.situation import Situation

KINDS = ("blocked", "stuck", "question", "held", "suggestion", "findings")  # The most pressing first.


class Need(Struct):
    project: str
    kind: str
    brief: str  # A few words that follow the project's name.
    detail: str  # Its first line stands alone. The others are evidence.
    command: str


def of(project: Project, past: Past, now: Situation) -> Iterator[Need]:
    def need(kind: str, brief: str, detail: str, verb: str, rest: str = "") -> Need:
        return Need(project.name, kind, brief, detail, wording.command(verb, project, rest))

    if now.state in ("blocked", "stuck"):
        yield Need(project.name, now.state, f"is {now.state}", now.detail, now.command)
    for question in past.dialogue.questions:
        yield need("question", f"asks, in #{question.id}", question.text, "answer", f"--question {question.id} TEXT")
    if held := past.held:
        basis = f" ({held[0].basis})" * (held[0].basis != "measured")
        detail = f"#{held[0].id} {one_line(held[0].description)}{basis}: {held_because(past, 0)}"
        detail += "\n`show` prints one, `reject` drops one, and `accept` lands one and those beneath it"
        yield need("held", f"holds {count(len(held), 'winner')}", detail, "accept", str(held[-1].id))
    if suggestion := past.watch.suggestion:
        yield need("suggestion", "is worth another look", suggestion.detail, "resume")
    if findings := past.findings.unresolved():
        yield need("findings", f"has {count(len(findings), 'finding')}", findings[0].finding.title, "findings")


def held_because(past: Past, index: int) -> str:
    row = past.held[index]
    asked = next((each.action for each in past.requests if each.id == row.id), None)
    return f"you asked to {asked} it, which is done as soon as it is safe" if asked else row.detail
