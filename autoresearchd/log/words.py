"""The words that rows of the log use for outcomes and choices. docs/log.md explains them."""

from enum import StrEnum
from functools import cached_property
from typing import Self


class Word(StrEnum):
    """A later version may add words. A row with one that is unknown here is still read, and its cost counted."""

    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        if not isinstance(value, str):
            return None
        unknown = str.__new__(cls, value)
        unknown._name_ = value
        unknown._value_ = value
        return unknown


class Status(Word):
    """How an experiment ended, or what became of it later."""

    KEEP = "keep"  # It won, and is on the branch.
    HELD = "held"  # It won, and has not landed yet.
    DISCARD = "discard"
    ERROR = "error"  # This says nothing about the idea.
    FINDING = "finding"  # It examined something, and proposed no change.
    REJECTED = "rejected"
    REVERTED = "reverted"

    @cached_property  # The fold asks several times for each experiment, and looking up a member is slow.
    def is_win(self) -> bool:
        return self in (Status.KEEP, Status.HELD)

    @cached_property
    def is_taken_back(self) -> bool:
        """Whether it won, but the user did not want it."""
        return self in (Status.REJECTED, Status.REVERTED)


class Reason(Word):
    """Why an experiment has its status."""

    NONE = ""

    # Of a winner.
    IMPROVED = "improved"
    SIMPLER = "simpler"

    # Of a discard.
    NO_CHANGE = "no_change"
    FROZEN_PATH = "frozen_path"
    OUT_OF_SCOPE = "out_of_scope"
    TOO_LARGE = "too_large"
    DUPLICATE = "duplicate"
    SUPPRESSION = "suppression"
    CHECKS_FAILED = "checks_failed"
    TIMEOUT = "timeout"
    METRIC_ERROR = "metric_error"
    WORSE = "worse"
    NOT_BETTER = "not_better"
    UNDECIDED = "undecided"  # Time ran out with a gain still possible. This says nothing against the idea.
    GUARD_FAILED = "guard_failed"
    HOLDOUT_FAILED = "holdout_failed"
    BEHAVIOUR_CHANGED = "behaviour_changed"
    CRITIC_BLOCKED = "critic_blocked"
    CONFLICT = "conflict"

    # Of an error.
    AGENT_ERROR = "agent_error"
    RATE_LIMITED = "rate_limited"
    INTERRUPTED = "interrupted"
    FLAKY = "flaky"

    # Of a finding.
    CONFIRMED = "confirmed"
    DISPROVEN = "disproven"
    INCONCLUSIVE = "inconclusive"


class Basis(Word):
    """What a win rests on."""

    MEASURED = "measured"
    MODEL_JUDGED = "model-judged"
    UNVERIFIED = "unverified"


class Side(Word):
    BASE = "base"
    CANDIDATE = "candidate"


class Pairing(Word):
    """How the two runs of a pair were made."""

    TOGETHER = "together"  # At the same time, sharing one core.
    IN_TURN = "in_turn"

    @property
    def in_words(self) -> str:
        return self.replace("_", " ")


class Series(Word):
    """What the samples of a comparison are of."""

    METRIC = "metric"
    HOLDOUT = "holdout"
    WORKLOAD = "workload"  # The time of a probe's, whose inputs never repeat.
    NEAR_MISS = "near_miss"  # Whether a skill stays quiet on requests that are not for it.
    JUDGE = "judge"  # A judge's votes.
    ERRORS = "errors"  # Counts of errors.
    REPRODUCTION = "reproduction"  # No samples: a bug's reproduction failed on the base, and passed on the candidate.
    REVIEW = "review"  # No samples: only a person can tell.


class Action(Word):
    """What the user can ask to have done with an experiment."""

    ACCEPT = "accept"
    REJECT = "reject"
    REVERT = "revert"
    RETRY = "retry"


class Retry(Word):
    """Why a saved patch was judged again, with no author."""

    ASKED = "asked"
    AUTOMATIC = "automatic"


class Choice(Word):
    """The answers to a project that is stuck."""

    MORE_TIME = "more-time"
    NARROW = "narrow"
    SKIP = "skip"
    CONTINUE = "continue"


class IdeaStatus(Word):
    PROPOSED = "proposed"
    SELECTED = "selected"
    PARKED = "parked"
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    TRIED = "tried"  # Its experiment decided nothing.


class FindingStatus(Word):
    OPEN = "open"
    HELD = "held"  # A repair waits for review.
    FIXED = "fixed"
    DISMISSED = "dismissed"


class Observed(Word):
    """What watching found at a new commit of a done project."""

    BETTER = "better"
    WORSE = "worse"
    SAME = "same"
    FAILING = "failing"
    PASSING = "passing"  # There is no metric.
    UNKNOWN = "unknown"  # The two commits cannot be compared.


class Alarm(Word):
    """Why watching suggests taking up a done project again."""

    FAILING = "failing"
    LOSS = "loss"
    DECLINES = "declines"
    STALE = "stale"
