"""The keys of the config that take one of a few words."""

from enum import StrEnum


class Billing(StrEnum):
    AUTO = "auto"
    SUBSCRIPTION = "subscription"
    API = "api"


class Merge(StrEnum):
    AUTO = "auto"
    REVIEW = "review"


class StuckAction(StrEnum):
    ASK = "ask"
    CONTINUE = "continue"
    SKIP = "skip"


class Integrity(StrEnum):
    CONFIRMATORY = "confirmatory"
    EXPLORATORY = "exploratory"
