"""The labels of our worktrees, and the patterns that recognise them. A worktree is named `<label>-<project's tag>`.

An agent works in those that start with `exp-`, and only commands run in those that start with `run-`.
Folders are deleted by these patterns, and earlier versions have left some that must still match.
"""

from enum import StrEnum

# The two sides of a comparison have labels of one length, and neither says which side it is.
SIDES = ("run-0000-a", "run-0000-b")
KEPT_SIDES = ("run-0000-x", "run-0000-y")  # A build holds absolute paths, so it is only good where it was made.

ONE_COMMIT = SIDES[0]  # Looked at with no other beside it.
BROKEN = SIDES[1]  # On purpose, to prove that the commands read the worktree.
MUST_PASS = "run-0000-c"
REPRODUCTION = "run-0000-f"
PROBED = "run-0000-p"
PROFILED = "run-0000-profile"
REBASED = "run-0000-r"

START_PATTERN = r"(?:exp|run)-\d+"
PATTERN = rf"{START_PATTERN}(?:-[a-z0-9-]+)?"
AGENTS_GLOB = "exp-[0-9]*"
COMMANDS_GLOB = "run-[0-9]*"


class Purpose(StrEnum):
    """What an agent other than the author has its worktree for."""

    CRITIC = "c"
    JUDGE = "j"
    PROBE = "p"
    TASK = "t"  # It is given a request under the config that is being judged.
    WORKLOAD = "w"


def of_author(experiment: int, slug: str) -> str:
    """Make a label such as `exp-0007-cache-the-table`. The slug may be empty."""
    return f"exp-{experiment:04d}-{slug}".rstrip("-")


def of_agent(purpose: Purpose, experiment: int = 0) -> str:
    return f"exp-{experiment:04d}-{purpose}"
