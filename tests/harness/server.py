"""What the scripted model servers share."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class ScriptedServer:
    """Each script is chosen by text in the prompt. A turn may be a function of the request.

    A subclass has `path`, and `respond(body, headers)`, which gives status, headers, and events or an error's body.
    """

    def __init__(self):
        self.scripts = {}
        self.requests = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _handler(self))
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, kwargs={"poll_interval": 0.05}, daemon=True).start()

    def on(self, prompt_text, *turns):
        self.scripts[prompt_text] = turns

    def next_turn(self, request, last):
        self.requests.append(request)
        turns = next((turns for key, turns in self.scripts.items() if key in request.prompt), ())
        turn = turns[request.step] if request.step < len(turns) else last
        return turn(request) if callable(turn) else turn

    def close(self):
        self._server.shutdown()
        self._server.server_close()


def _handler(server):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            if self.path.split("?")[0] != server.path:
                return self.send_error(404)
            status, headers, reply = server.respond(body, {name.lower(): value for name, value in self.headers.items()})
            kind, text = (
                ("text/event-stream", _stream(reply)) if status == 200 else ("application/json", json.dumps(reply))
            )
            self.send_response(status)
            for name, value in {"content-type": kind, "content-length": len(text), **headers}.items():
                self.send_header(name, str(value))
            with suppress(ConnectionError):  # The agent was stopped meanwhile.
                self.end_headers()
                self.wfile.write(text.encode())
            return None

        def log_message(self, *_):
            pass

    return Handler


def _stream(events):
    return "".join(f"event: {name}\ndata: {json.dumps({'type': name} | data)}\n\n" for name, data in events)
