"""One experiment's spending, kept on disk so that a crash cannot lose a charge."""

from collections.abc import Callable

import msgspec

from autoresearchd.log import records, rows


class _Call(msgspec.Struct):
    allowed_usd: float
    cost_usd: float | None = None  # Until the agent has reported it.

    @property
    def counted_usd(self) -> float:
        if self.cost_usd is None:
            return self.allowed_usd
        return self.cost_usd


class Wallet:
    def __init__(self, project: str, number: int, reserved_usd: float) -> None:
        self._project = project
        self._number = number
        self._reserved_usd = reserved_usd
        self._calls: list[_Call] = []
        self._save()

    @property
    def left_usd(self) -> float:
        return self._reserved_usd - _total(self._calls)

    @property
    def cost_usd(self) -> float:
        return _charge(self._calls, self._reserved_usd)

    def open_call(self, allowed_usd: float) -> Callable[[float], None]:
        """Note that an agent is about to run. The function returned takes its cost."""
        call = _Call(allowed_usd)
        self._calls.append(call)
        self._save()

        def settle(cost_usd: float) -> None:
            call.cost_usd = cost_usd
            self._save()

        return settle

    def _save(self) -> None:
        records.write(self._project, self._number, "cost", msgspec.json.encode(self._calls), sync=True)


def cost_after_crash(start: rows.Start) -> float:
    try:
        calls = msgspec.json.decode(records.read(start.project, start.id, "cost"), type=list[_Call])
    except msgspec.DecodeError:
        return start.reserved_usd
    return _charge(calls, start.reserved_usd)


def _total(calls: list[_Call]) -> float:
    return sum((call.counted_usd for call in calls), 0.0)


def _charge(calls: list[_Call], reserved_usd: float) -> float:
    """What the agents reported. If one never did, it is at least the whole reservation."""
    charge = _total(calls)
    if any(call.cost_usd is None for call in calls):
        charge = max(charge, reserved_usd)
    return round(charge, 6)
