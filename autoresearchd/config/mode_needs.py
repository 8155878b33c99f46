"""What `init` proposes and asks in each mode. A mode that is not in the table gets the defaults of `Needs`."""

from dataclasses import dataclass

from autoresearchd.config.kinds import ModeKind

USUAL_MODE = ModeKind.IMPROVE
MODE_FOR_CLAUDE_FOLDER = ModeKind.JUDGE


@dataclass(frozen=True)
class Needs:
    goal_question: str = "Goal (empty: the usual one)"
    proposal: bool = True  # Propose commands and a name, from the folder's files.
    metric: bool = False  # Ask for one, and look for one in another tool's files.
    worktree_setup: bool = True  # Ask for `setup`, `copy` and `link`.


_NEEDS: dict[str, Needs] = {
    ModeKind.IMPROVE: Needs(metric=True),
    ModeKind.JUDGE: Needs(proposal=False, worktree_setup=False),
    ModeKind.DEBUG: Needs(goal_question="The symptom"),
    ModeKind.SECURITY: Needs(worktree_setup=False),
}


def needs_of(mode: str) -> Needs:
    """Look up a mode. It is empty if the user has chosen none."""
    return _NEEDS.get(mode or USUAL_MODE, Needs())
