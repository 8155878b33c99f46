"""The verdict: checks in order, cheapest first. The first that fails raises Dropped and names the reason."""

import math

from autoresearchd.ledger import wording
from autoresearchd.loop import critic
from autoresearchd.loop.attempt import Attempt, Dropped, Evidence
from autoresearchd.loop.compare import compare, measurement
from autoresearchd.loop.runner import RunFailed
from autoresearchd.loop.trial import Trial, trial_of
from autoresearchd.state.text import count, listing
from autoresearchd.verdict import guards

MOST_PATCH_BYTES = 1024 * 1024

WINNING = ("better", "no_worse")


def climb(attempt: Attempt) -> None:
    attempt.evidence = Evidence()
    for check in (_frozen, _scope, _size, _duplicate):
        check(attempt)
    with trial_of(attempt) as trial:
        for measure in (_checks, _metric, Trial.require_no_lucky_pass, _guards, _holdout, Trial.require_untampered):
            measure(trial)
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


def _checks(trial: Trial) -> None:
    trial.place("candidate")


def _metric(trial: Trial) -> None:
    attempt, project = trial.attempt, trial.job.project
    decision = compare(trial, "metric", or_equal=project.keep_simpler and attempt.change.removes_code)
    attempt.evidence.metric = measurement(project, decision, attempt.baseline.unit)
    if decision.outcome == "no_worse":
        attempt.evidence.reason = "simpler"
    elif decision.outcome == "below_min_effect":
        least = wording.percent(project.metric.min_effect or 0)
        raise Dropped("not_better", f"a gain, dropped only because it is below metric.min_effect ({least})")
    elif decision.outcome != "better":
        raise Dropped(decision.outcome, "")


def _guards(trial: Trial) -> None:
    attempt, past = trial.attempt, trial.job.past
    beneath = [held for held in past.held if held.id < attempt.number]
    for guard in trial.job.project.guards:
        own = guards.factor(guard, attempt.evidence.comparisons[0].pairs(guard.name))
        earlier = past.guards.get(guard.name, 1.0) * math.prod(held.guards.get(guard.name, 1.0) for held in beneath)
        attempt.evidence.guards[guard.name] = own
        if not guards.holds(guard, earlier, own):
            raise Dropped(
                "guard_failed",
                f"{guard.name} is {guards.cost(guard, own):.1%} worse, which makes "
                f"{guards.cost(guard, earlier * own):.1%} over all merges; the limit is {guard.max_regression:.1%}",
            )


def _holdout(trial: Trial) -> None:
    """Nothing that the holdout printed goes into a detail, since details go into prompts."""
    if not trial.job.project.holdout:
        return
    try:
        decision = compare(trial, "holdout", or_equal=trial.attempt.evidence.reason == "simpler")
    except RunFailed as failure:
        if failure.side == "base":
            raise Dropped("flaky", "the holdout failed on the base", status="error") from None
        raise Dropped("holdout_failed", "the candidate fails on held-out cases") from None
    if decision.outcome not in WINNING:
        raise Dropped("holdout_failed", "the gain does not show on held-out cases")
