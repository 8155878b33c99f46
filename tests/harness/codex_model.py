"""A scripted model server on loopback, for the real Codex program."""

import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

DUMMY_KEY = "sk-dummy-codex-key-for-tests"
KEY_VARIABLE = "SCRIPTED_PROVIDER_LOGIN"  # A name that nothing would take for a key's.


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
        messages = [item for item in self.body["input"] if item.get("role") == "user"]
        return "\n".join(block.get("text", "") for message in messages for block in message["content"])

    @property
    def results(self):
        """What the tools have returned so far."""
        return [str(item["output"]) for item in self.body["input"] if item.get("type", "").endswith("call_output")]


class CodexModel:
    """Each script is chosen by text in the prompt. A turn may be a function of the request."""

    def __init__(self, world):
        self.scripts = {}
        self.requests = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _handler(self))
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, kwargs={"poll_interval": 0.05}, daemon=True).start()
        self.home = world.home / ".codex"
        self.home.mkdir(exist_ok=True)
        world.env[KEY_VARIABLE] = DUMMY_KEY
        self.configure()

    def configure(self, settings="", login=f'env_key = "{KEY_VARIABLE}"'):
        """Write the user's config.toml, with nothing in it that would reach beyond loopback."""
        (self.home / "config.toml").write_text(
            f'model = "scripted"\nmodel_provider = "scripted"\ncheck_for_update_on_startup = false\n{settings}\n'
            "[analytics]\nenabled = false\n[feedback]\nenabled = false\n"
            "[features]\nplugins = false\napps = false\napi_key_model_discovery = false\ndaemon_updates = false\n"
            f'[model_providers.scripted]\nname = "scripted"\nbase_url = "{self.url}"\nwire_api = "responses"\n'
            f"request_max_retries = 0\nstream_max_retries = 0\n{login}\n"
        )

    def on(self, prompt_text, *turns):
        self.scripts[prompt_text] = turns

    def reply(self, request):
        self.requests.append(request)
        turns = next((turns for key, turns in self.scripts.items() if key in request.prompt), ())
        step = len(request.results)
        turn = turns[step] if step < len(turns) else text("Done.")
        return turn(request) if callable(turn) else turn

    def close(self):
        self._server.shutdown()
        self._server.server_close()


def _handler(model):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            if self.path != "/v1/responses":
                return self.send_error(404)
            turn = model.reply(Request(body, {name.lower(): value for name, value in self.headers.items()}))
            is_error = turn.status != 200
            events = _events(turn, len(model.requests))
            stream = "".join(f"event: {name}\ndata: {json.dumps({'type': name} | data)}\n\n" for name, data in events)
            payload = (json.dumps({"error": turn.item}) if is_error else stream).encode()
            self.send_response(turn.status)
            self.send_header("content-type", "application/json" if is_error else "text/event-stream")
            self.send_header("content-length", str(len(payload)))
            self.end_headers()
            self.wfile.write(payload)
            return None

        def log_message(self, *_):
            pass

    return Handler


def _events(turn, number):
    name = {"id": f"m{number}"} if turn.item["type"] == "message" else {"call_id": f"c{number}"}
    usage = {
        "input_tokens": turn.input_tokens,
        "input_tokens_details": {"cached_tokens": turn.cached_tokens},
        "output_tokens": turn.output_tokens,
        "total_tokens": turn.input_tokens + turn.output_tokens,
    }
    return [
        ("response.created", {"response": {"id": f"r{number}"}}),
        ("response.output_item.done", {"item": turn.item | name}),
        ("response.completed", {"response": {"id": f"r{number}", "usage": usage}}),
    ]
