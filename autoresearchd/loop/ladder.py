"""The verdict: checks in order, cheapest first. The first that fails raises Dropped and names the reason."""

from autoresearchd.base.text import count, listing
from autoresearchd.loop import critic
from autoresearchd.loop.attempt import Attempt, Dropped, Evidence

MOST_PATCH_BYTES = 1024 * 1024


def climb(attempt: Attempt) -> None:
    attempt.evidence = Evidence()
    for check in (_frozen, _scope, _size, _duplicate) if attempt.mode.merges else ():
        check(attempt)
    attempt.mode.compare(attempt)
    critic.review(attempt)


def _frozen(attempt: Attempt) -> None:
    if frozen := [path for path, new in attempt.change.files.items() if attempt.rules.is_frozen(path, new=new)]:
        raise Dropped("frozen_path", f"changed {listing(frozen)}, which may not be changed")


def _scope(attempt: Attempt) -> None:
    if outside := [path for path in attempt.change.files if not attempt.rules.is_in_scope(path)]:
        raise Dropped("out_of_scope", f"changed {listing(outside)}, outside the scope")
    if attempt.change.escapes:
        raise Dropped("out_of_scope", f"{listing(attempt.change.escapes)} points at content outside the commit")


def _size(attempt: Attempt) -> None:
    change, project = attempt.change, attempt.job.project
    if len(change.files) > project.max_files:
        raise Dropped("too_large", f"changed {count(len(change.files), 'file')}; max_files is {project.max_files}")
    if len(change.patch) > MOST_PATCH_BYTES:
        raise Dropped("too_large", f"the patch has {len(change.patch):,} bytes; the limit is {MOST_PATCH_BYTES:,}")
    if change.lines > project.max_lines:
        raise Dropped("too_large", f"changed {count(change.lines, 'line')}; max_lines is {project.max_lines}")


def _duplicate(attempt: Attempt) -> None:
    past = attempt.job.past
    if attempt.trees in past.segment.losses:
        raise Dropped("duplicate", "the same change to the same base has been measured, and lost")
    undone = (row.id for row in past.wins if row.status == "keep" and row.trees == attempt.trees)  # With git itself.
    if number := past.refused.get(attempt.change.fingerprint) or next(undone, None):
        raise Dropped("duplicate", f"the same change as #{number}, which the user took back")
