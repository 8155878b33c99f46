"""Transcripts of the user's sessions, written by the real Claude Code against the scripted model.

    file = record(world, model, repo.path, "Add lodash", bash("npm add lodash"), "no, pnpm", bash("pnpm add lodash"))
    copy(file, words={"lodash": "zod"}, days_ago=3)

A string is a turn of the user's. The replies after it are the model's, which then says "Done.".
"""

import json
import re
import subprocess
import uuid
from contextlib import contextmanager
from datetime import datetime, timedelta
from unittest.mock import patch

from harness.model import text

_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_TIMESTAMP = re.compile(r'(?<="timestamp":")[^"]+')
_STREAMS = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
_PERMISSIONS = ["--permission-mode", "acceptEdits", "--allowedTools", "Bash,Skill"]
_SECONDS_TO_END = 60


def record(world, model, folder, *script, flags=()):
    """Hold a session in `folder`, and return its transcript. Its tool calls really run: see `World.stand_in`.

    `flags` go to Claude Code: `--disallowedTools "Bash(git push:*)"` makes a refusal.
    """
    command = ["claude", "-p", *_STREAMS, *_PERMISSIONS, *flags]
    replies = []
    with playing(model, replies):
        options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, cwd=folder, env=world.env, **options) as claude:
            for words, answers in _turns(script):
                replies[:] = answers
                session = _say(claude, words)
            claude.communicate(timeout=_SECONDS_TO_END)
    [transcript] = world.claude_dir.glob(f"projects/*/{session}.jsonl")
    return transcript


def copy(transcript, *, words=None, days_ago=0):
    """Write the transcript again as another session, with each key of `words` replaced. A folder is a word too."""
    content = transcript.read_text()
    salt = uuid.uuid4()

    def new_id(match):
        return str(uuid.uuid5(salt, match[0]))

    def earlier(match):
        return (datetime.fromisoformat(match[0]) - timedelta(days=days_ago)).isoformat()

    content = _TIMESTAMP.sub(earlier, _UUID.sub(new_id, content))
    for old, new in (words or {}).items():
        content = content.replace(_in_json(old), _in_json(new))
    file = transcript.with_name(_UUID.sub(new_id, transcript.name))
    file.write_text(content)
    return file


@contextmanager
def playing(model, replies):
    """Have the model take its replies from the start of this list. What it is asked meanwhile is not kept."""

    def next_turn(request, _last):
        if replies and request.body.get("tools"):  # Claude Code also asks for titles, with no tools.
            return replies.pop(0)
        return text("Done.")

    def respond(body, headers):
        model.requests.append(None)  # The ids of tool calls follow the number of requests.
        return type(model).respond(model, body, headers)

    before = len(model.requests)
    with patch.object(model, "next_turn", next_turn), patch.object(model, "respond", respond):
        yield
    del model.requests[before:]


def _turns(script):
    turns = []
    for step in script:
        if isinstance(step, str):
            turns.append((step, []))
        else:
            turns[-1][1].append(step)
    return turns


def _say(claude, words):
    """Send one turn, wait for its end, and return the session's id."""
    message = {"type": "user", "message": {"role": "user", "content": words}}
    print(json.dumps(message), file=claude.stdin, flush=True)
    for line in claude.stdout:
        event = json.loads(line)
        if event["type"] == "result":
            assert not event["is_error"], event
            return event["session_id"]
    raise AssertionError(f"Claude Code ended without answering {words!r}")


def _in_json(words):
    return json.dumps(str(words), ensure_ascii=False)[1:-1]
