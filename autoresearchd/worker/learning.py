"""What an experiment leaves for those after it: its author's next idea, and its pages in the wiki."""

import re
from pathlib import Path

from autoresearchd.experiment import multiverse, wiki
from autoresearchd.log import likeness, rows
from autoresearchd.log.fold import ideas
from autoresearchd.log.progress import Progress
from autoresearchd.log.project_log import ProjectLog

# Such as "None." or "no further ideas".
_NO_IDEA = re.compile(r"(?i)\W*(none|nothing|n/?a|null|no (further|more|other|ideas?|next))\b(\W+\w+){0,2}\W*")


def queue_next_idea(log: ProjectLog, row: rows.Experiment) -> None:
    """Queue the author's idea, unless it is known already, or has failed on this very code."""
    if not likeness.words(row.next) or _NO_IDEA.fullmatch(row.next):
        return
    with log.whole.exclusive():
        past = log.past
        from_agents = [idea for idea in past.waiting_ideas() if idea.by]
        if len(from_agents) >= ideas.MOST_FROM_AGENTS:
            return
        if past.ideas.like(row.next) or past.memory.is_dead_end(row.next):
            return
        log.append(rows.Idea(project=log.name, id=past.ideas.last_id + 1, text=row.next, by=row.id))


def publish(log: ProjectLog, progress: Progress) -> Path | None:
    """Bring the pages up to date, and return the wiki's folder. The loop goes on without a wiki."""
    if log.past.specifications:
        multiverse.write(log.name)
    try:
        return wiki.update(log.name)
    except OSError as error:
        progress.note(f"the wiki could not be written: {error}")
        return None
