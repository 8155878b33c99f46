"""Reading what an agent claims to have found. Its answer may have any shape."""

from collections.abc import Mapping
from typing import Any

from autoresearchd.agents.protocol import one_of
from autoresearchd.log.words import Reason

RESULT = one_of([Reason.CONFIRMED, Reason.DISPROVEN, Reason.INCONCLUSIVE])


def result_of(answer: Mapping[str, Any]) -> Reason:
    return Reason(str(answer.get("result")).strip().lower())


def items_of(answer: Mapping[str, Any], name: str) -> list[Any]:
    items = answer.get(name)
    if isinstance(items, list):
        return items
    return []
