"""The checks that need only the diff: what a change may touch, how large it may be, and whether it is new."""

from autoresearchd.base.text import count, listing
from autoresearchd.config import digests
from autoresearchd.experiment.bench import Bench
from autoresearchd.experiment.edits import patches, repeats
from autoresearchd.experiment.model import PASSED, Lost, Proposal, Result
from autoresearchd.log.words import Reason


def changes_something(proposal: Proposal, bench: Bench) -> Result:
    if not proposal.candidate.files:
        return Lost(Reason.NO_CHANGE, "the agent changed nothing")
    return PASSED


def leaves_frozen_paths(proposal: Proposal, bench: Bench) -> Result:
    rules = proposal.plan.rules
    frozen = [path for path, is_new in proposal.candidate.files.items() if rules.is_frozen(path, new=is_new)]
    if frozen:
        return Lost(Reason.FROZEN_PATH, f"changed {listing(frozen)}, which may not be changed")
    return PASSED


def stays_in_scope(proposal: Proposal, bench: Bench) -> Result:
    change = proposal.candidate
    if outside := [path for path in change.files if not proposal.plan.rules.is_in_scope(path)]:
        return Lost(Reason.OUT_OF_SCOPE, f"changed {listing(outside)}, outside the scope")
    if change.escapes:
        return Lost(Reason.OUT_OF_SCOPE, f"{listing(change.escapes)} points at content outside the commit")
    return PASSED


def is_small_enough(proposal: Proposal, bench: Bench) -> Result:
    change = proposal.candidate
    project = bench.project
    if len(change.files) > project.max_files:
        return Lost(Reason.TOO_LARGE, f"changed {count(len(change.files), 'file')}; max_files is {project.max_files}")
    if len(change.patch) > patches.MOST_BYTES:
        return Lost(Reason.TOO_LARGE, f"the patch has {len(change.patch):,} bytes; the limit is {patches.MOST_BYTES:,}")
    if change.lines > project.max_lines:
        return Lost(Reason.TOO_LARGE, f"changed {count(change.lines, 'line')}; max_lines is {project.max_lines}")
    return PASSED


def is_no_duplicate(proposal: Proposal, bench: Bench) -> Result:
    past = bench.past
    trees = digests.comparison(bench.project, proposal.plan.base_tree, proposal.candidate.tree)
    if trees in past.segment.losses and not proposal.plan.retry:
        return Lost(Reason.DUPLICATE, "the same change to the same base has been measured, and lost")

    alike = past.taken_back(proposal.candidate.fingerprint)
    earlier = repeats.same_edits(proposal, bench.workspace.repository, alike) + past.undone_with_git(trees)
    if earlier:
        return Lost(Reason.DUPLICATE, f"the same change as #{earlier[0]}, which the user took back")
    return PASSED


# Every mode that makes changes begins with these.
ALL = (
    changes_something,
    leaves_frozen_paths,
    stays_in_scope,
    is_small_enough,
    is_no_duplicate,
)
