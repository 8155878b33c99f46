"""The protocol has no structured output, so the answer is asked for in words and found in the agent's last message."""

import json
import re
from contextlib import suppress
from typing import Any

REMINDER = "Now end with the JSON object that you were asked for, and nothing else."

_FENCE = "```"
_OPENING = re.compile(r'\{\s*"')
_DECODER = json.JSONDecoder(strict=False)


def request(schema: dict[str, Any]) -> str:
    return f"End your last message with one JSON object that meets this JSON Schema:\n\n{json.dumps(schema)}"


def find(text: str) -> dict[str, Any]:
    """Return the object that ends the text, in a code fence or not. Any other may be one that the agent only quotes."""
    text = text.rstrip().removesuffix(_FENCE).rstrip()
    end = 0
    for opening in _OPENING.finditer(text):
        if opening.start() < end:
            continue
        with suppress(ValueError, RecursionError):
            found, end = _DECODER.raw_decode(text, opening.start())
            if end == len(text):
                return dict(found)
    return {}
