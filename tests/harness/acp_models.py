"""Scripted model servers on loopback, for the real OpenCode and the real Gemini CLI."""

import json
from dataclasses import dataclass

from harness import model as messages
from harness.server import Response, ScriptedServer, error_response

DUMMY_KEY = "dummy-acp-key-for-tests"

_OPENCODE_OFFLINE = {
    "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
    "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
    "OPENCODE_DISABLE_MODELS_FETCH": "1",
    "npm_config_offline": "true",
}
_GEMINI_SETTINGS = {
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False, "maxAttempts": 1},
    "privacy": {"usageStatisticsEnabled": False},
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "telemetry": {"enabled": False},
}


def finish(**answer):
    return messages.text(f"It is done.\n```json\n{json.dumps(answer)}\n```")


class _Scripted:
    def says(self, prompt, *turns):
        """Script the turns that follow a prompt, whatever came before it. The latest is looked for first."""
        left = list(turns)

        def next_turn(_request):
            return left.pop(0) if left else finish(description="done")

        self.scripts = {prompt: [next_turn] * 100} | self.scripts


class OpenCodeModel(_Scripted, messages.Model):
    agent = {"kind": "acp", "command": "opencode acp", "args": ["--pure"]}  # noqa: RUF012
    usd_a_turn = 0.006  # As OpenCode prices the model.

    def __init__(self, world):
        super().__init__()
        self.folder = world.home / ".config" / "opencode"
        self.folder.mkdir(parents=True)
        self.login = world.home / ".local/share/opencode/auth.json"
        self.login.parent.mkdir(parents=True)
        self.login.write_text(json.dumps({"anthropic": {"type": "api", "key": DUMMY_KEY}}))
        world.env |= _OPENCODE_OFFLINE
        self.configure()

    def configure(self, models=None, **settings):
        usual = {
            "model": "anthropic/claude-sonnet-4-5",
            "enabled_providers": ["anthropic"],
            "provider": {"anthropic": {"options": {"baseURL": f"{self.url}/v1"}, "models": models or {}}},
            "agent": {"title": {"disable": True}},
            "share": "disabled",
        }
        (self.folder / "opencode.json").write_text(json.dumps(usual | settings))

    @staticmethod
    def shell(command):
        return messages.tool("bash", command=command, description="a command")


@dataclass
class _GeminiRequest:
    body: dict
    headers: dict

    @property
    def prompt(self):
        return "\n".join(part.get("text", "") for part in self._parts("user"))

    @property
    def step(self):
        return len(self.results)

    @property
    def results(self):
        return [json.dumps(part["functionResponse"]) for part in self._parts("user") if "functionResponse" in part]

    def _parts(self, role):
        return [part for content in self.body["contents"] if content["role"] == role for part in content["parts"]]


class GeminiModel(_Scripted, ScriptedServer):
    name = "gemini-3.1-pro-preview"
    path = f"/v1beta/models/{name}:streamGenerateContent"
    agent = {"kind": "acp", "command": "gemini --acp", "model": name}  # noqa: RUF012
    usd_a_turn = 0.0044  # At the list price: $2 and $12 for a million tokens.

    def __init__(self, world):
        super().__init__()
        (world.home / ".gemini").mkdir()
        (world.home / ".gemini" / "settings.json").write_text(json.dumps(_GEMINI_SETTINGS))
        world.env |= {"GEMINI_API_KEY": DUMMY_KEY, "GOOGLE_GEMINI_BASE_URL": self.url}

    @staticmethod
    def shell(command):
        return messages.tool("run_shell_command", command=command)

    def respond(self, body, headers):
        turn = self.next_turn(_GeminiRequest(body, headers), finish(description="done"))
        if turn.status != 200:
            return error_response(turn.status, {"error": {"code": turn.status, "message": turn.block["message"]}})
        if turn.block["type"] == "text":
            part = {"text": turn.block["text"]}
        else:
            part = {"functionCall": {"name": turn.block["name"], "args": turn.block["input"]}}
        thoughts = turn.output_tokens // 2
        chunk = {
            "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
            "usageMetadata": {
                "promptTokenCount": turn.input_tokens,
                "candidatesTokenCount": turn.output_tokens - thoughts,
                "thoughtsTokenCount": thoughts,
            },
        }
        return Response(200, "text/event-stream", f"data: {json.dumps(chunk)}\n\n")
