"""A scripted model server on loopback, for the real Claude Code program."""

import json
from dataclasses import dataclass, field, replace

from harness.server import ScriptedServer, error_response, event_stream

DUMMY_KEY = "sk-ant-dummy-key-for-tests"
DUMMY_LOGIN = "sk-ant-oat-dummy-login-for-tests"

_DAY_SECONDS = 24 * 3600


@dataclass
class Turn:
    """One reply: a content block, or an error if `status` is not 200."""

    block: dict
    status: int = 200
    headers: dict = field(default_factory=dict)
    input_tokens: int = 1000
    output_tokens: int = 200


def tool(name, **arguments):
    return Turn({"type": "tool_use", "name": name, "input": arguments})


def bash(command):
    return tool("Bash", command=command)


def finish(**answer):
    return tool("StructuredOutput", **answer)


def text(words):
    return Turn({"type": "text", "text": words})


def error(status, kind, message, headers=None):
    return Turn({"type": kind, "message": message}, status, headers or {})


def plan_headers(resets, used=0.1, status="allowed", overage="rejected", claim="five_hour", paid=False):
    """Return what a subscriber's replies say of the plan. `used` is the share of the 5-hour window."""
    values = {
        "status": status,
        "reset": resets,
        "representative-claim": claim,
        "overage-status": overage,
        "5h-utilization": used,
        "5h-reset": resets,
        "7d-utilization": 0.05,
        "7d-reset": resets + _DAY_SECONDS,
    }
    if paid:
        values["overage-in-use"] = "true"
    return {f"anthropic-ratelimit-unified-{name}": value for name, value in values.items()}


def on_plan(turn, resets, **usage):
    return replace(turn, headers=plan_headers(resets, **usage))


@dataclass
class Request:
    body: dict
    headers: dict

    @property
    def prompt(self):
        return "\n".join(block.get("text", "") for block in self._user_blocks())

    @property
    def tools(self):
        return {each["name"] for each in self.body["tools"]} - {"DeferredToolPlaceholder"}

    @property
    def step(self):
        """How many replies this conversation has had."""
        return len(self._messages_of("assistant"))

    @property
    def results(self):
        """What the tools have returned so far."""
        return [json.dumps(block["content"]) for block in self._user_blocks() if block["type"] == "tool_result"]

    def _messages_of(self, role):
        return [message for message in self.body["messages"] if message["role"] == role]

    def _user_blocks(self):
        for message in self._messages_of("user"):
            content = message["content"]
            if isinstance(content, str):
                yield {"type": "text", "text": content}
            else:
                yield from content


class Model(ScriptedServer):
    path = "/v1/messages"

    def respond(self, body, headers):
        turn = self.next_turn(Request(body, headers), text("Done."))
        if turn.status != 200:
            return error_response(turn.status, {"type": "error", "error": turn.block}, turn.headers)
        return event_stream(_events(turn, body["model"], len(self.requests)), turn.headers)


def _events(turn, model_name, number):
    """Return the events by which the Messages API streams one content block."""
    block = turn.block
    if block["type"] == "tool_use":
        empty_block = block | {"id": f"t{number}", "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        stop_reason = "tool_use"
    else:
        empty_block = block | {"text": ""}
        delta = {"type": "text_delta", "text": block["text"]}
        stop_reason = "end_turn"

    message = {
        "id": f"m{number}",
        "type": "message",
        "role": "assistant",
        "model": model_name,
        "content": [],
        "usage": {"input_tokens": turn.input_tokens, "output_tokens": 1},
    }
    return [
        ("message_start", {"message": message}),
        ("content_block_start", {"index": 0, "content_block": empty_block}),
        ("content_block_delta", {"index": 0, "delta": delta}),
        ("content_block_stop", {"index": 0}),
        ("message_delta", {"delta": {"stop_reason": stop_reason}, "usage": {"output_tokens": turn.output_tokens}}),
        ("message_stop", {}),
    ]
