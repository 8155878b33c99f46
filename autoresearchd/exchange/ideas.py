"""Taking over another tool's ideas: those that wait are queued, and the rest are remembered."""

from pathlib import Path

from msgspec import Struct

from autoresearchd.base.errors import Failure
from autoresearchd.base.text import count, one_line
from autoresearchd.config.schema import Project
from autoresearchd.exchange.other_tools import idea_list, layouts
from autoresearchd.exchange.other_tools.idea_list import Listed
from autoresearchd.log import reader, rows, wording
from autoresearchd.log.log import Log
from autoresearchd.log.words import IdeaStatus
from autoresearchd.worker import backlog


class Taken(Struct):
    """What came of one list. Ideas that the project had already are not counted."""

    queued: int = 0
    remembered: int = 0
    problem: str = ""

    def summary(self, project: Project) -> str:
        """Tell the user. It is empty if there was nothing new."""
        sentences = []
        if self.queued:
            sentences.append(f"Queued {count(self.queued, 'idea')}.")
        if self.remembered:
            sentences.append(f"Remembered {count(self.remembered, 'idea')} as done or failed, not to be tried again.")
        if self.problem:
            sentences.append(f"The rest were not queued: {self.problem}")
        elif sentences:
            sentences.append(f"`{wording.command('idea', project)}` lists them.")
        return " ".join(sentences)


def take_over(log: Log, project: Project, file: Path) -> Taken:
    listed = _without_repeats(idea_list.parse(layouts.read(file)))
    logged = [row for row in reader.Cursor().advance() if isinstance(row, rows.Idea) and row.project == project.name]
    ever_had = {row.text.casefold() for row in logged}
    ever_ended = {row.text.casefold() for row in logged if row.status != IdeaStatus.PROPOSED}
    waiting = [each for each in listed if each.status == IdeaStatus.PROPOSED and each.text.casefold() not in ever_had]
    ended = [each for each in listed if each.status != IdeaStatus.PROPOSED and each.text.casefold() not in ever_ended]

    taken = Taken()
    try:
        for each in waiting:
            backlog.add(log, project, each.text)
            taken.queued += 1
    except Failure as failure:
        taken.problem = str(failure)
    for each in ended:
        if _remember(log, project, each, source=one_line(file.name)):
            taken.remembered += 1
    return taken


def _without_repeats(listed: list[Listed]) -> list[Listed]:
    """An idea that is listed twice has ended if either place says so."""
    by_text: dict[str, Listed] = {}
    for each in listed:
        if each.text.casefold() not in by_text or each.status != IdeaStatus.PROPOSED:
            by_text[each.text.casefold()] = each
    return list(by_text.values())


def _remember(log: Log, project: Project, ended: Listed, source: str) -> bool:
    """Log an idea as ended, which takes it off the queue. Return False if it has been taken up here, and so stays."""
    with log.exclusive() as history:
        ideas = history.of(project.name).ideas
        same = backlog.with_text(list(ideas.known.values()), ended.text)
        if same and same.status != IdeaStatus.PROPOSED:
            return False
        number = same.id if same else ideas.last_id + 1
        log.append(rows.Idea(project=project.name, id=number, text=ended.text, status=ended.status, source=source))
    return True
