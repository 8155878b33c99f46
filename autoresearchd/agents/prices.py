"""What tokens cost, for an agent that reports no dollars."""

import subprocess
import sys
from contextlib import suppress
from functools import cache

import msgspec
from msgspec import Struct

from autoresearchd.config.schema import Rates

TOKENS_PER_RATE = 1e6

# The list of prices loads much that a worker has no room for, so another process reads it.
_LOOK_UP = [sys.executable, "-P", "-m", "autoresearchd.agents.price_list"]
_LOOK_UP_SECONDS = 60


class Usage(Struct, frozen=True):
    """A count of tokens. The fields are named as Codex names them."""

    input_tokens: int = 0  # Those read from the cache, and those written to it, included.
    cached_input_tokens: int = 0
    cache_write_input_tokens: int = 0
    output_tokens: int = 0


class Price(Struct, frozen=True):
    """Dollars for a million tokens."""

    input: float
    cached_input: float
    cache_write: float
    output: float

    def of(self, usage: Usage) -> float:
        cached = min(usage.cached_input_tokens, usage.input_tokens)
        written = min(usage.cache_write_input_tokens, usage.input_tokens - cached)
        fresh = usage.input_tokens - cached - written
        for_input = fresh * self.input + cached * self.cached_input + written * self.cache_write
        return (for_input + usage.output_tokens * self.output) / TOKENS_PER_RATE


def find(rates: Rates | None, model: str) -> Price | None:
    """Take the user's `rates`, or else the model's list price. Returns None if there is neither."""
    if rates:
        return _written(rates)
    if model:
        with suppress(subprocess.SubprocessError):  # A look-up that fails is not remembered.
            return _listed(model)
    return None


def why_unknown(model: str) -> str:
    return (
        f"no price is known for the model {model!r}, so each run is charged its whole reservation, and the cap "
        "cannot stop it. Set `agent.rates`, or upgrade the package genai-prices."
    )


def _written(rates: Rates) -> Price:
    cached_input = rates.cached_input
    if cached_input is None:
        cached_input = rates.input
    return Price(input=rates.input, cached_input=cached_input, cache_write=rates.input, output=rates.output)


@cache
def _listed(model: str) -> Price | None:
    answer = subprocess.check_output(_LOOK_UP, input=model.encode(), cwd="/", timeout=_LOOK_UP_SECONDS)
    price: Price | None = msgspec.json.decode(answer, type=Price | None)
    return price
