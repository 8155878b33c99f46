"""What the scripted model servers share."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Response:
    status: int
    content_type: str
    text: str
    headers: dict = field(default_factory=dict)


class ScriptedServer:
    """A model on loopback that plays scripts. A subclass has its `path`, and `respond(body, headers)`."""

    def __init__(self):
        self.scripts = {}
        self.requests = []
        self._script_errors = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, kwargs={"poll_interval": 0.05}, daemon=True).start()

    def on(self, prompt_text, *turns):
        """Answer with these turns where the prompt has `prompt_text`. A turn may be a function of the request."""
        self.scripts[prompt_text] = turns

    def next_turn(self, request, last):
        """Return the script's turn for this request, or `last` once the script has run out."""
        self.requests.append(request)
        turns = self._script_for(request.prompt)
        if request.step >= len(turns):
            return last
        turn = turns[request.step]
        if not callable(turn):
            return turn
        try:
            return turn(request)
        except Exception as error:  # Raised in the server's thread, it would not fail the test.
            self._script_errors.append(error)
            return last

    def close(self):
        """Stop serving, and fail if a turn's function raised an error."""
        self._server.shutdown()
        self._server.server_close()
        if self._script_errors:
            raise self._script_errors[0]

    def _script_for(self, prompt):
        for prompt_text, turns in self.scripts.items():
            if prompt_text in prompt:
                return turns
        return ()


def event_stream(events, headers=None):
    """Return a successful response of server-sent events, each given as its name and its data."""
    text = ""
    for name, data in events:
        text += f"event: {name}\ndata: {json.dumps({'type': name} | data)}\n\n"
    return Response(200, "text/event-stream", text, headers or {})


def error_response(status, body, headers=None):
    return Response(status, "application/json", json.dumps(body), headers or {})


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        model = self.server.model
        length = int(self.headers["content-length"])
        body = json.loads(self.rfile.read(length))
        path, _, _query = self.path.partition("?")
        if path != model.path:
            self.send_error(404)
            return
        headers = {name.lower(): value for name, value in self.headers.items()}
        self._send(model.respond(body, headers))

    def _send(self, response):
        content = response.text.encode()
        headers = {"content-type": response.content_type, "content-length": len(content)} | response.headers
        self.send_response(response.status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        with suppress(ConnectionError):  # The agent was stopped meanwhile.
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        """Keep requests out of the test's output."""
