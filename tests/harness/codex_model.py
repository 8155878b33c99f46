"""A scripted model server on loopback, for the real Codex program."""

import json
from dataclasses import dataclass

from harness.server import ScriptedServer, error_response, event_stream

DUMMY_KEY = "sk-dummy-codex-key-for-tests"
KEY_VARIABLE = "SCRIPTED_PROVIDER_LOGIN"  # A name that nothing would take for a key's.

_CONFIG = """\
model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
{settings}
[analytics]
enabled = false
[feedback]
enabled = false
[features]
plugins = false
apps = false
api_key_model_discovery = false
daemon_updates = false
[model_providers.scripted]
name = "scripted"
base_url = "{url}"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
{login}
"""


@dataclass
class Turn:
    """One reply: an output item, or an error if `status` is not 200."""

    item: dict
    status: int = 200
    input_tokens: int = 1000
    cached_tokens: int = 0
    output_tokens: int = 200


def shell(command):
    arguments = json.dumps({"cmd": command, "yield_time_ms": 30_000})
    return Turn({"type": "function_call", "name": "exec_command", "arguments": arguments})


def text(words):
    return Turn({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": words}]})


def finish(**answer):
    return text(json.dumps(answer))


def error(status, kind, message):
    return Turn({"type": kind, "code": kind, "message": message}, status)


@dataclass
class Request:
    body: dict
    headers: dict

    @property
    def prompt(self):
        texts = []
        for item in self.body["input"]:
            if item.get("role") == "user":
                texts += [block.get("text", "") for block in item["content"]]
        return "\n".join(texts)

    @property
    def step(self):
        return len(self.results)

    @property
    def results(self):
        """What the tools have returned so far."""
        return [str(item["output"]) for item in self.body["input"] if item.get("type", "").endswith("call_output")]


class CodexModel(ScriptedServer):
    path = "/v1/responses"

    def __init__(self, world):
        super().__init__()
        self.url += "/v1"
        self.home = world.home / ".codex"
        self.home.mkdir(exist_ok=True)
        world.env[KEY_VARIABLE] = DUMMY_KEY
        self.configure()

    def configure(self, settings="", login=f'env_key = "{KEY_VARIABLE}"'):
        """Write the user's config.toml, with nothing in it that would reach beyond loopback."""
        (self.home / "config.toml").write_text(_CONFIG.format(settings=settings, url=self.url, login=login))

    def respond(self, body, headers):
        turn = self.next_turn(Request(body, headers), text("Done."))
        if turn.status != 200:
            return error_response(turn.status, {"error": turn.item})
        return event_stream(_events(turn, len(self.requests)))


def _events(turn, number):
    """Return the events by which the Responses API streams one output item."""
    item = dict(turn.item)
    if item["type"] == "message":
        item["id"] = f"m{number}"
    else:
        item["call_id"] = f"c{number}"
    usage = {
        "input_tokens": turn.input_tokens,
        "input_tokens_details": {"cached_tokens": turn.cached_tokens},
        "output_tokens": turn.output_tokens,
        "total_tokens": turn.input_tokens + turn.output_tokens,
    }
    return [
        ("response.created", {"response": {"id": f"r{number}"}}),
        ("response.output_item.done", {"item": item}),
        ("response.completed", {"response": {"id": f"r{number}", "usage": usage}}),
    ]
