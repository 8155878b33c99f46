"""One experiment's spending, kept on disk so that a crash cannot lose a charge."""

from collections.abc import Callable

import msgspec

from autoresearchd.log import records, rows


class _Call(msgspec.Struct):
    allowed_usd: float
    cost_usd: float | None = None


class Wallet:
    def __init__(self, start: rows.Start) -> None:
        self._start = start
        self._calls: list[_Call] = []
        self._save()

    @property
    def left_usd(self) -> float:
        return self._start.reserved_usd - _total(self._calls)

    @property
    def cost_usd(self) -> float:
        return _charge(self._start, self._calls)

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
        records.write(self._start.project, self._start.id, "cost", msgspec.json.encode(self._calls), sync=True)


def cost_after_crash(start: rows.Start) -> float:
    try:
        return _charge(start, msgspec.json.decode(records.read(start.project, start.id, "cost"), type=list[_Call]))
    except msgspec.DecodeError:
        return start.reserved_usd


def _total(calls: list[_Call]) -> float:
    return sum((call.allowed_usd if call.cost_usd is None else call.cost_usd for call in calls), 0.0)


def _charge(start: rows.Start, calls: list[_Call]) -> float:
    """What the agents reported. If one never did, at least the whole reservation."""
    unknown = any(call.cost_usd is None for call in calls)
    return round(max(_total(calls), start.reserved_usd if unknown else 0.0), 6)
