"""A scripted model server on loopback, for the real Claude Code program."""

import json
from dataclasses import dataclass, field, replace

from harness.server import ScriptedServer

DUMMY_KEY = "sk-ant-dummy-key-for-tests"
DUMMY_LOGIN = "sk-ant-oat-dummy-login-for-tests"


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


def plan_headers(resets, used=0.1, status="allowed", overage="rejected"):
    """What a subscriber's replies say of the plan. `used` is the share of the 5-hour window."""
    values = {"status": status, "reset": resets, "representative-claim": "five_hour", "overage-status": overage}
    values |= {"5h-utilization": used, "5h-reset": resets, "7d-utilization": 0.05, "7d-reset": resets + 86400}
    return {f"anthropic-ratelimit-unified-{name}": value for name, value in values.items()}


def on_plan(turn, resets, **usage):
    return replace(turn, headers=plan_headers(resets, **usage))


@dataclass
class Request:
    body: dict
    headers: dict

    @property
    def prompt(self):
        return "\n".join(block.get("text", "") for block in self._blocks("user"))

    @property
    def tools(self):
        return {each["name"] for each in self.body["tools"]} - {"DeferredToolPlaceholder"}

    @property
    def step(self):
        """How many replies this conversation has had."""
        return sum(message["role"] == "assistant" for message in self.body["messages"])

    @property
    def results(self):
        """What the tools have returned so far."""
        return [json.dumps(block["content"]) for block in self._blocks("user") if block["type"] == "tool_result"]

    def _blocks(self, role):
        for message in self.body["messages"]:
            if message["role"] == role:
                content = message["content"]
                yield from [{"type": "text", "text": content}] if isinstance(content, str) else content


class Model(ScriptedServer):
    path = "/v1/messages"

    def respond(self, body, headers):
        turn = self.next_turn(Request(body, headers), text("Done."))
        if turn.status != 200:
            return turn.status, turn.headers, {"type": "error", "error": turn.block}
        return 200, turn.headers, _events(turn, body["model"], len(self.requests))


def _events(turn, model_name, number):
    block, is_tool = turn.block, turn.block["type"] == "tool_use"
    usage = {"input_tokens": turn.input_tokens, "output_tokens": 1}
    message = {
        "id": f"m{number}",
        "type": "message",
        "role": "assistant",
        "model": model_name,
        "content": [],
        "usage": usage,
    }
    if is_tool:
        start = block | {"id": f"t{number}", "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
    else:
        start, delta = block | {"text": ""}, {"type": "text_delta", "text": block["text"]}
    stop = {"stop_reason": "tool_use" if is_tool else "end_turn"}
    return [
        ("message_start", {"message": message}),
        ("content_block_start", {"index": 0, "content_block": start}),
        ("content_block_delta", {"index": 0, "delta": delta}),
        ("content_block_stop", {"index": 0}),
        ("message_delta", {"delta": stop, "usage": {"output_tokens": turn.output_tokens}}),
        ("message_stop", {}),
    ]
