"""A program that reads a model's name, and prints its `Price` as JSON, or null.

The prices are those that come with genai-prices. Nothing is fetched.
"""

import sys
from contextlib import suppress

import genai_prices
import msgspec

from autoresearchd.agents.prices import TOKENS_PER_RATE, Price

_SAMPLE_TOKENS = 1000  # Few enough that the surcharge for a very long prompt does not apply.


def look_up(name: str) -> Price | None:
    """A name may begin with its provider, as `anthropic/claude-sonnet-4-5` does."""
    provider, _, model = name.partition("/")
    if model:
        with suppress(LookupError):
            return _price(model, provider)
    with suppress(LookupError):
        return _price(name.rpartition("/")[2], provider=None)
    return None


def _price(model: str, provider: str | None) -> Price:
    def rate(*counts: str) -> float:
        usage = genai_prices.Usage(**dict.fromkeys(counts, _SAMPLE_TOKENS))
        usd = genai_prices.calc_price(usage, model, provider_id=provider).total_price
        return float(usd) * TOKENS_PER_RATE / _SAMPLE_TOKENS

    return Price(
        input=rate("input_tokens"),
        cached_input=rate("input_tokens", "cache_read_tokens"),
        cache_write=rate("input_tokens", "cache_write_tokens"),
        output=rate("output_tokens"),
    )


if __name__ == "__main__":
    sys.stdout.buffer.write(msgspec.json.encode(look_up(sys.stdin.read())))
