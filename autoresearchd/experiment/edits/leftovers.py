"""Files that the project's own set-up and commands write, which are nobody's edit."""

import re

from autoresearchd.experiment.model import Proposal
from autoresearchd.workspace.scope.path_rules import is_within


def is_leftover(proposal: Proposal, path: str, *, is_new: bool) -> bool:
    """Whether a file is one that the project's commands write.

    A new file counts even if its name holds other numbers, as `run-2.log` does beside `run-1.log`.
    """
    known = proposal.plan.baseline.leftovers + proposal.set_up
    if is_within(path, known):
        return True
    return is_new and is_within(_without_numbers(path), map(_without_numbers, known))


def _without_numbers(path: str) -> str:
    return re.sub("[0-9]+", "0", path)
