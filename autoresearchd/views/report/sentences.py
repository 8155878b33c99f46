"""The sentences that are the same in the Markdown report and on the page."""

from autoresearchd.base.text import count, listing
from autoresearchd.log import wording
from autoresearchd.review.saved_total import Total
from autoresearchd.views.report.digest import Chapter, Digest
from autoresearchd.views.report.second_tries import Superseded


def headline(digest: Digest) -> str:
    """Sum up all the projects: how many experiments there were, how many won, and what they cost."""
    chapters = digest.projects
    usd = sum(chapter.cost_usd for chapter in chapters)
    wins = sum(chapter.won for chapter in chapters)
    text = f"{_tally(chapters)}. {cost(usd, wins)}."
    if digest.is_on_subscription:
        text += " These are list prices, and you are on a subscription."
    if digest.removed:
        text += f" Left out, as no longer in the config: {listing(digest.removed)}."
    return text


def cost(usd: float, wins: int) -> str:
    text = f"${usd:.2f} spent"
    if wins:
        text += f", ${usd / wins:.2f} for each win"
    return text


def total(found: Total) -> str:
    if found.metric is None:
        return f"Not measured: {found.detail.rstrip('.')}."
    measured = "Measured afresh"
    if found.time:
        measured += f" on {found.time.astimezone():%Y-%m-%d at %H:%M}"
    return f"{wording.evidence(found.metric)}. {measured}: {found.detail}."


def second_tries(chapter: Chapter) -> str:
    """Account for the experiments that are neither wins nor failures. It is empty if there are none."""
    if not chapter.superseded:
        return ""
    return f"Tried again: {listing([_second_try(each) for each in reversed(chapter.superseded)])}."


def _second_try(earlier: Superseded) -> str:
    if earlier.has_won:
        return f"#{earlier.id} won as #{earlier.by}"
    return f"#{earlier.id} was measured again as #{earlier.by}"


def _tally(chapters: list[Chapter]) -> str:
    experiments = sum(chapter.experiments for chapter in chapters)
    merged = sum(len(chapter.wins) for chapter in chapters)
    held = sum(len(chapter.held) for chapter in chapters)
    text = f"{count(experiments, 'experiment')}, {merged} merged"
    if held:
        text += f", {held} held"
    return text
