"""An ACP agent of a few lines, for what the real ones cannot be made to do."""

import sys

# It cannot resume a session. `TURN` stands for what it does when it is prompted.
_AGENT = """
import json, sys

def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)

def update(kind, /, **fields):
    send(method="session/update", params={"sessionId": "s", "update": {"sessionUpdate": kind, **fields}})

def report(usd):
    update("usage_update", used=1, size=9, cost={"amount": usd, "currency": "USD"})

def say(text):
    update("agent_message_chunk", content={"type": "text", "text": text})

def finish():
    say('{"description": "lower it"}')

def end_turn(**result):
    send(id=request["id"], result={"stopReason": "end_turn", **result})

for line in sys.stdin:
    request = json.loads(line)
    if request["method"] == "initialize":
        send(id=request["id"], result={"protocolVersion": 1})
    elif request["method"] == "session/new":
        send(id=request["id"], result={"sessionId": "s"})
    elif request["method"] == "session/prompt":
        TURN
"""


def scripted_agent(world, turn):
    """Return the `agent` settings of one that runs the Python in `turn`, which is indented by eight spaces."""
    program = world.shared / "agent.py"
    program.write_text(_AGENT.replace("TURN", turn.strip()))
    return {"kind": "acp", "command": f"{sys.executable} {program}"}
