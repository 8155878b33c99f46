"""Finding out whether a project's commands need what lies above a worktree. See `workspace/surroundings.py`."""

from collections.abc import Callable

from autoresearchd.base.errors import Blocked, NoRoom
from autoresearchd.experiment.mode import Proof
from autoresearchd.log.progress import Progress
from autoresearchd.workspace.surroundings import Surroundings

Prove = Callable[[], Proof]  # Raises Blocked.


def prove_and_settle(prove: Prove, surroundings: Surroundings, progress: Progress) -> Proof:
    """Prove a base with nothing above its worktree. Only if something fails is it tried with the links."""
    if not surroundings.are_in_doubt:
        return prove()

    surroundings.are_linked = False
    try:
        proof, are_needed = _try_both_ways(prove, surroundings, progress)
    finally:
        surroundings.are_linked = True
    surroundings.record(are_needed=are_needed)
    if are_needed:
        progress.note("baseline: it needs files that lie above it in your checkout; `doctor` says what to write")
    return proof


def _try_both_ways(prove: Prove, surroundings: Surroundings, progress: Progress) -> tuple[Proof, bool]:
    """Return the proof that counts, and whether it took the links."""

    def prove_with_links() -> Proof:
        progress.measuring("baseline: trying it with what lies above it in your checkout")
        surroundings.are_linked = True
        return prove()

    try:
        alone = prove()
    except Blocked as failure:
        if isinstance(failure, NoRoom) or not surroundings.could_explain(str(failure)):
            raise
        try:
            return prove_with_links(), True
        except Blocked:
            raise failure from None

    if not (alone.errors_digest and surroundings.could_explain(alone.detail)):
        return alone, False
    try:
        linked = prove_with_links()
    except Blocked:
        return alone, False
    return linked, linked.errors_digest != alone.errors_digest
