"""What a run has cost: the dollars that the agent reports, or else its tokens at their price."""

import math
from typing import Any

import msgspec
from acp import schema
from msgspec import Struct, field

from autoresearchd.agents import prices
from autoresearchd.agents.acp.messages import Order
from autoresearchd.agents.prices import Usage

_NO_FIGURES = (
    "the agent reports no cost, so each run is charged its whole reservation, and the cap cannot stop it. "
    "Give the model a price in the agent's own settings or, if it is free, set `agent.rates` to 0."
)


class _Tokens(Struct, rename="camel"):
    total_tokens: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    thought_tokens: int | None = None
    cached_read_tokens: int | None = None
    cached_write_tokens: int | None = None


class _ModelUse(Struct):
    model: str


class _Quota(Struct):
    model_usage: list[_ModelUse] = []


class _Meta(Struct):
    quota: _Quota | None = None  # Gemini CLI's.


class _TurnResult(Struct):
    usage: _Tokens | None = None
    meta: _Meta | None = field(name="_meta", default=None)


class Bill:
    def __init__(self, order: Order) -> None:
        self._rates = order.rates
        self._before_usd = order.reported_usd
        self._turns_usd: list[float] = []
        self._unpriced_model = ""
        self._guessed_usd = 0.0  # For the turn under way.
        self._context_tokens = 0
        self.model = ""  # The session's choice, which may be a word such as "auto".
        self.has_all_tokens = True
        self._reports_dollars = False
        self.reported_usd = order.reported_usd  # For the whole session.
        self.latest_rise_usd = 0.0
        self.is_current = True  # It covers all that the model has been seen to do.

    @property
    def usd(self) -> float | None:
        """None if nothing can be told. A total of 0 counts as that: OpenCode gives it for a model with no price."""
        if self._reports_dollars and self.reported_usd > 0:
            return self.reported_usd - self._before_usd
        if self._turns_usd and not self._unpriced_model:
            return sum(self._turns_usd)
        return None

    @property
    def running_usd(self) -> float:
        """The best guess while a turn is under way."""
        return (self.usd or 0.0) + self._guessed_usd

    @property
    def warning(self) -> str:
        """Say, after a finished run, why the cap could not have stopped it."""
        if self.usd is None and self._unpriced_model:
            return prices.why_unknown(self._unpriced_model)
        if self.usd is None:
            return _NO_FIGURES
        if not self._reports_dollars and not prices.find(self._rates, self.model):
            return "the cap cannot stop the agent, as its model is known only afterwards. Set `agent.model`."
        return ""

    def take_update(self, update: object) -> None:
        if isinstance(update, schema.AgentMessageChunk | schema.ToolCallStart):
            self.is_current = False
        elif isinstance(update, schema.UsageUpdate):
            if update.cost and update.cost.currency == "USD":
                self._take_total(update.cost.amount)
            elif not self._reports_dollars:
                self._guess_from_context(update.used)

    def take_result(self, result: dict[str, Any]) -> None:
        """Price the tokens of a turn that has ended."""
        is_free = self._rates is not None and self._rates.input == self._rates.output == 0
        if not self.has_all_tokens and not is_free:
            return
        try:
            turn = msgspec.convert(result, _TurnResult)
        except msgspec.ValidationError:
            return
        usage = _usage(turn)
        if usage == Usage():
            return
        costs = []
        for model in _models(turn) or [self.model]:
            price = prices.find(self._rates, model)
            if price is None:
                self._unpriced_model = model or "unnamed"
                return
            costs.append(price.of(usage))
        self._turns_usd.append(max(costs))  # The counts are not all split by model.
        self._guessed_usd = 0.0
        self.is_current = True

    def _take_total(self, total: float) -> None:
        if not 0 <= total < math.inf:
            return
        if total < self._before_usd:  # It has begun to count anew.
            self._before_usd = 0.0
        if total > self.reported_usd:
            self.latest_rise_usd = total - self.reported_usd
        self._reports_dollars = True
        self.reported_usd = total
        self.is_current = True

    def _guess_from_context(self, tokens: int) -> None:
        """During a turn, Gemini CLI tells only the conversation's size, after each response.

        What it held before is taken to be cached, and what it has gained to be output.
        """
        price = prices.find(self._rates, self.model)
        if price is None:
            return
        known = self._context_tokens
        if 0 < known <= tokens:
            usage = Usage(input_tokens=known, cached_input_tokens=known, output_tokens=tokens - known)
        else:
            usage = Usage(input_tokens=tokens)
        self._guessed_usd += price.of(usage)
        self._context_tokens = tokens


def _usage(turn: _TurnResult) -> Usage:
    tokens = turn.usage or _Tokens()
    output_tokens = tokens.output_tokens
    if turn.meta and turn.meta.quota:  # Against the protocol, Gemini CLI leaves its thoughts out of its output.
        output_tokens += tokens.thought_tokens or 0
    # Some agents give only the total, or leave the cache out of their input.
    input_tokens = max(tokens.input_tokens, tokens.total_tokens - output_tokens)
    return Usage(
        input_tokens=input_tokens,
        cached_input_tokens=tokens.cached_read_tokens or 0,
        cache_write_input_tokens=tokens.cached_write_tokens or 0,
        output_tokens=output_tokens,
    )


def _models(turn: _TurnResult) -> list[str]:
    if turn.meta and turn.meta.quota:
        return [use.model for use in turn.meta.quota.model_usage]
    return []
