"""What an ACP agent is charged when it reports its cost otherwise than OpenCode and Gemini CLI do."""

import sys

import pytest

# It cannot resume a session. `TURN` stands for what it does when it is prompted.
AGENT = """
import json, sys

def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)

def update(kind, **fields):
    send(method="session/update", params={"sessionId": "s", "update": {"sessionUpdate": kind, **fields}})

def report(usd):
    update("usage_update", used=1, size=9, cost={"amount": usd, "currency": "USD"})

def finish():
    update("agent_message_chunk", content={"type": "text", "text": '{"description": "lower it"}'})

for line in sys.stdin:
    request = json.loads(line)
    if request["method"] == "initialize":
        send(id=request["id"], result={"protocolVersion": 1})
    elif request["method"] == "session/new":
        send(id=request["id"], result={"sessionId": "s"})
    elif request["method"] == "session/prompt":
        TURN
"""
DEARER_EACH_ROUND = """
        is_first = open("value.txt").read() == "100\\n"
        open("value.txt", "w").write("90\\n")
        finish()
        report(0.1 if is_first else 0.25)
        send(id=request["id"], result={"stopReason": "end_turn"})
"""


def row_of(world, turn, **keys):
    program = world.shared / "agent.py"
    program.write_text(AGENT.replace("TURN", turn.strip()))
    world.app(agent={"kind": "acp", "command": f"{sys.executable} {program}"}, critic=False, probe=False, **keys)
    world.cli("run", "app", "-n", 1, code=None)
    return world.rows()[0]


@pytest.mark.slow
def test_one_that_says_nothing_until_its_time_limit_is_charged_its_reservation(world):
    row = row_of(world, "pass", time_limit_minutes=0.25)
    assert (row["reason"], row["cost_usd"]) == ("rate_limited", 2)


def test_what_it_reported_over_the_cap_is_charged_though_it_then_crashes(world):
    assert row_of(world, "report(4); finish(); sys.exit(1)")["cost_usd"] == 4


def test_a_new_session_is_counted_from_nothing(world):
    assert row_of(world, DEARER_EACH_ROUND, rounds=2)["cost_usd"] == pytest.approx(0.35)
