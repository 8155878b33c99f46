"""What one experiment takes from those before it, and leaves for those after it."""

import re
from pathlib import Path

from autoresearchd.experiment import multiverse, wiki
from autoresearchd.log import likeness, rows
from autoresearchd.log.fold import ideas
from autoresearchd.loop.attempt import Attempt
from autoresearchd.loop.job import Job

_NO_IDEA = re.compile(r"(?i)\W*(none|nothing|n/?a|null|no (further|more|other|ideas?|next))\b(\W+\w+){0,2}\W*")


def recognise(attempt: Attempt, named: object) -> None:
    """Note if the candidate tries a failed idea again. That is a revisit only where a win has come in between."""
    memory, number = attempt.job.past.memory, re.fullmatch(r"\W*(\d{1,9})\W*", str(named))
    if attempt.candidate is None:
        return
    account = "" if attempt.job.project.is_sweep else attempt.report.get("description", "")
    earlier = memory.earlier_try(account, attempt.candidate.fingerprint, int(number[1]) if number else None)
    if earlier and earlier.status == "discard" and memory.last_win > earlier.id:
        attempt.origin.revisits = earlier.id
    elif earlier:
        attempt.note(f"repeats #{earlier.id}")


def propose_next(job: Job, row: rows.Experiment) -> None:
    """Queue the agent's idea, unless it is known already, or has failed on this very ground."""
    if not likeness.words(row.next) or _NO_IDEA.fullmatch(row.next):
        return
    with job.log.exclusive():
        past = job.past
        has_room = sum(bool(idea.by) for idea in past.waiting_ideas()) < ideas.MOST_FROM_AGENTS
        if has_room and not past.ideas.like(row.next) and not past.memory.is_dead_end(row.next):
            job.log.append(rows.Idea(project=job.name, id=past.ideas.last_id + 1, text=row.next, by=row.id))


def publish(job: Job) -> Path | None:
    """Bring the pages up to date, and return the wiki's folder. The loop goes on without a wiki."""
    if job.past.specifications:
        multiverse.write(job.name)
    try:
        return wiki.update(job.name)
    except OSError as error:
        job.progress.note(f"the wiki could not be written: {error}")
        return None
