"""Authors turn a plan into a proposal. The usual one is the project's agent, in `agent_author.py`.

The others are a sweep (`modes/sweep/mode.py`), an MCP client (`mcp/by_hand.py`), an earlier winner (`winners.py`)
and a saved patch (`saved_patch.py`).
"""

from abc import ABC, abstractmethod

from autoresearchd.base.signals import Ended
from autoresearchd.experiment.model import Judged, Lost, Plan, Proposal


class Author(ABC):
    @abstractmethod
    def propose(self, plan: Plan) -> Proposal: ...

    def rework(self, broken: Proposal, failure: Lost) -> Proposal:
        """Change a proposal so that it may pass. An author that cannot returns the same candidate."""
        return broken

    def most_rounds(self, plan: Plan) -> int:
        """How many versions it may have measured. With more than one, it needs `refine` and `go_back_to`."""
        return 1

    def refine(self, version: Judged, number: int) -> Proposal:
        """Try to better a version that has been measured. An author that cannot returns the same candidate."""
        return version.proposal

    def go_back_to(self, version: Proposal) -> None:
        """Make an earlier version the one that is saved, and that a rework starts from."""
        return

    def close(self) -> None:
        """End its conversation, before a critic or a probe's writer could read it. It can still rework."""
        return

    def interrupted(self) -> Judged:
        """What to record if the process is asked to end. Most authors leave that to recovery, and raise Ended."""
        raise Ended
