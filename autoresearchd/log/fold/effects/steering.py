"""The effects of what the user, and hooks, tell a project."""

from msgspec import structs

from autoresearchd.log import rows
from autoresearchd.log.fold.memory import Memory
from autoresearchd.log.fold.past import Allowance, Past
from autoresearchd.log.fold.segment import Segment
from autoresearchd.log.words import Choice

_LARGEST_TIME_FACTOR = 1024


def answer(past: Past, row: rows.Answer) -> None:
    past.end_streak()
    if row.choice == Choice.MORE_TIME:
        past.time_factor = min(past.time_factor * 2, _LARGEST_TIME_FACTOR)
    elif row.choice == Choice.NARROW:
        past.narrowed = row.folder
    elif row.choice == Choice.SKIP:
        past.paused = "skipped for now"


def pause(past: Past, _row: rows.Pause) -> None:
    past.paused = "paused by you"


def resume(past: Past, row: rows.Resume) -> None:
    past.paused = ""
    past.block = None
    past.agent_errors = 0
    if row.renew:
        past.allowance = Allowance()
        past.segment.latest = None
        past.reopen()
    if row.reset:
        past.time_factor = 1
        past.narrowed = None


def clear(past: Past, _row: rows.Clear) -> None:
    """Forget what has failed, and start the stop rules afresh. The totals stay."""
    baseline = past.segment.baseline
    if baseline:  # It keeps its number, but matches no evaluation, so the next baseline begins a new segment.
        baseline = structs.replace(baseline, commands="")
    past.segment = Segment(baseline=baseline)
    past.memory = Memory(outcomes=past.memory.outcomes, gains=past.memory.gains)
    past.allowance = Allowance()
    past.imported = []
    past.end_streak()
    past.reopen()


def steer(past: Past, row: rows.Steer) -> None:
    past.dialogue.steer(row)


def reply(past: Past, row: rows.Reply) -> None:
    past.dialogue.reply(row)


def advise(past: Past, row: rows.Advice) -> None:
    past.dialogue.advice = row.text


def put_idea(past: Past, row: rows.Idea) -> None:
    past.ideas.put(row)
