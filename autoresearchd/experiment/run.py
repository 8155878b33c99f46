"""One experiment: an author proposes a change, and the mode's checks judge it.

The checks of `improve` are listed in `modes/improve.py`, and `judging.py` runs them. The verdict goes to `winners.py`,
which logs it and lands a winner.
"""

from collections.abc import Callable
from contextlib import closing

from autoresearchd.experiment.author import Author
from autoresearchd.experiment.judging import Ladder
from autoresearchd.experiment.mode import Mode
from autoresearchd.experiment.model import Judged, Plan
from autoresearchd.experiment.paid_agent import PaidAgent
from autoresearchd.experiment.rounds import Rounds


def run(plan: Plan, author: Author, mode: Mode, note: Callable[[str], None], agent: PaidAgent | None = None) -> Judged:
    """`note` adds a remark to the experiment's row, and `agent` is for the checks that ask a model."""
    ladder = Ladder(author, mode, note, agent)
    rounds = Rounds(ladder)
    with closing(author):
        proposal = author.propose(plan)
        if author.most_rounds(plan) > 1:
            rounds.play(proposal)
    if rounds.versions:
        return rounds.finish()
    return ladder.climb(proposal, mode.checks)
