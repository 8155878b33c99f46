"""What waits for the user, each with the command that settles it."""

from collections.abc import Iterator
from enum import StrEnum

from msgspec import Struct

from autoresearchd.base.text import count, headline, one_line
from autoresearchd.config.schema import Project
from autoresearchd.log import rows, wording
from autoresearchd.log.fold.dialogue import Question
from autoresearchd.log.fold.findings import KnownFinding
from autoresearchd.log.fold.past import Past
from autoresearchd.log.fold.undecided import OpenChange
from autoresearchd.log.situation import Situation, State
from autoresearchd.log.words import Basis
from autoresearchd.worker.retries import schedule

STATES_IN_NEED = (State.BLOCKED, State.STUCK)
HOW_TO_REVIEW = "`show` prints one, `reject` drops one, and `accept` lands one and those beneath it"
_HOW_TO_MERGE = "one counts as landed once you pull it, and `reject` drops one whose pull request was closed"
_HOW_TO_REDO = "an agent may try its idea again, and `reject` says that you do not want it"
_HOW_TO_DECIDE = "a quieter machine or a higher `metric.max_minutes` helps, and a retry pays no author"


class NeedKind(StrEnum):
    """The most pressing comes first."""

    BLOCKED = "blocked"
    STUCK = "stuck"
    TORN = "torn"
    QUESTION = "question"
    HELD = "held"
    BRANCH = "branch"
    SET_ASIDE = "set_aside"
    SUGGESTION = "suggestion"
    FINDINGS = "findings"
    UNDECIDED = "undecided"


class Need(Struct):
    project: str
    kind: NeedKind
    brief: str  # A few words that follow the project's name.
    detail: str  # Its first line stands alone. The others are evidence.
    command: str

    @property
    def headline(self) -> str:
        return headline(self.detail)

    @property
    def rank(self) -> int:
        return list(NeedKind).index(self.kind)


def of(project: Project, past: Past, now: Situation) -> Iterator[Need]:
    """Yield all that one project needs from the user."""
    if now.state in STATES_IN_NEED:
        yield Need(project.name, NeedKind(now.state), f"is {now.state}", now.detail, now.command)
    if tear := past.tear:
        yield Need(project.name, NeedKind.TORN, "has left your checkout untidy", tear.detail, tear.command)
    for question in past.dialogue.questions:
        yield _question(project, question)
    if past.held:
        yield _held(project, past)
    if past.on_own_branch:
        yield _on_own_branch(project, list(past.on_own_branch))
    if set_aside := past.set_aside():
        yield _set_aside(project, set_aside)
    if past.watch.suggestion:
        yield _suggestion(project, past.watch.suggestion)
    if findings := past.findings.unresolved():
        yield _findings(project, findings)
    if undecided := schedule.undecided(project, past):
        yield _undecided(project, undecided)


def held_because(past: Past, winner: rows.Experiment) -> str:
    """Say why a winner is still held."""
    for request in past.requests:
        if request.id == winner.id:
            return f"you asked to {request.action} it, which is done as soon as it is safe"
    return winner.detail


def _question(project: Project, question: Question) -> Need:
    command = wording.command("answer", project, f"--question {question.id} TEXT")
    return Need(project.name, NeedKind.QUESTION, f"asks, in #{question.id}", question.text, command)


def _held(project: Project, past: Past) -> Need:
    oldest = past.held[0]
    newest = past.held[-1]
    title = f"#{oldest.id} {one_line(oldest.description)}"
    if oldest.basis != Basis.MEASURED:
        title += f" ({oldest.basis})"
    return Need(
        project=project.name,
        kind=NeedKind.HELD,
        brief=f"holds {count(len(past.held), 'winner')}",
        detail=f"{title}: {held_because(past, oldest)}\n{HOW_TO_REVIEW}",
        command=wording.command("accept", project, str(newest.id)),
    )


def _on_own_branch(project: Project, ids: list[int]) -> Need:
    return Need(
        project=project.name,
        kind=NeedKind.BRANCH,
        brief=f"has {count(len(ids), 'winner')} for pull requests",
        detail=f"{wording.ids(ids)}, which your branch does not have yet\n{_HOW_TO_MERGE}",
        command=wording.command("finalize", project),
    )


def _set_aside(project: Project, winners: list[rows.Experiment]) -> Need:
    last = winners[-1]
    why = headline(last.detail)
    return Need(
        project=project.name,
        kind=NeedKind.SET_ASIDE,
        brief=f"has set aside {wording.ids(row.id for row in winners)}",
        detail=f"the last, {one_line(last.description)}, was {why}\n{_HOW_TO_REDO}",
        command=wording.command("show", project, str(last.id)),
    )


def _suggestion(project: Project, suggestion: rows.Suggestion) -> Need:
    command = wording.command("resume", project)
    return Need(project.name, NeedKind.SUGGESTION, "is worth another look", suggestion.detail, command)


def _findings(project: Project, gravest_first: list[KnownFinding]) -> Need:
    return Need(
        project=project.name,
        kind=NeedKind.FINDINGS,
        brief=f"has {count(len(gravest_first), 'finding')}",
        detail=gravest_first[0].finding.title,
        command=wording.command("findings", project),
    )


def _undecided(project: Project, best_first: list[OpenChange]) -> Need:
    best = best_first[0]
    title = f"#{best.id} {one_line(best.description)}"
    if best.gain is not None:
        title += f" ({wording.percent(best.gain)}, which may be noise)"
    return Need(
        project=project.name,
        kind=NeedKind.UNDECIDED,
        brief=f"has {count(len(best_first), 'undecided experiment')}",
        detail=f"{title}\n{_HOW_TO_DECIDE}",
        command=wording.command("retry", project),
    )
