"""Whatever an agent prints, its last word is still read."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autoresearchd.agents.claude import stream as claude_stream
from autoresearchd.agents.codex import stream as codex_stream
from autoresearchd.claude_code import subscription

JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.text(max_size=5) | st.sampled_from(["text", "tool_use", "rate_limit"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["type", "content", "text", "input", "name", "status"]), inner, max_size=3)
    ),
    max_leaves=6,
)
EVENTS = st.fixed_dictionaries(
    {"type": st.sampled_from(["assistant", "result", "rate_limit_event", "user", "new"])},
    optional=dict.fromkeys(["message", "error", "total_cost_usd", "structured_output", "rate_limit_info"], JSON),
)


@given(st.lists(EVENTS.map(json.dumps) | st.text(max_size=20), max_size=5))
@pytest.mark.slow
def test_no_event_keeps_claudes_stream_from_reading_its_last_result(lines):
    costs = []
    stream = claude_stream.Stream(Path("/w"), lambda _: None, costs.append)
    for each in [*lines, '{"type":"result","total_cost_usd":0.5,"structured_output":{"description":"x"}}']:
        stream.feed(each)
    assert stream.result.answer == {"description": "x"}
    assert costs[-1] >= 0.5
    assert min(costs) >= 0


@pytest.mark.parametrize(("total", "charged"), [(1, 3), (5, 5), (None, 3)])
def test_the_larger_of_claudes_two_costs_is_charged(total, charged):
    costs = []
    models = {"a": {"costUSD": 1}, "b": {"costUSD": 2}, "c": "unreadable"}
    stream = claude_stream.Stream(Path("/w"), lambda _: None, costs.append)
    stream.feed(json.dumps({"type": "result", "total_cost_usd": total, "modelUsage": models}))
    assert costs == [charged]


@pytest.mark.parametrize("rest", [{}, {"unifiedWindows": [1]}, {"status": None, "resetsAt": "soon"}])
def test_paid_overage_is_seen_whatever_else_the_event_holds(world, monkeypatch, rest):
    monkeypatch.setenv("HOME", str(world.home))
    stream = claude_stream.Stream(Path("/w"), lambda _: None, lambda _: None)
    stream.feed(json.dumps({"type": "rate_limit_event", "rate_limit_info": {"overageInUse": True} | rest}))
    assert stream.must_stop()
    assert subscription.limit("any").overage


CODEX_EVENTS = st.fixed_dictionaries(
    {"type": st.sampled_from(["thread.started", "item.completed", "item.started", "turn.failed", "error", "new"])},
    optional=dict.fromkeys(["thread_id", "item", "usage", "error", "message"], JSON),
)


@pytest.mark.slow
@given(st.lists(CODEX_EVENTS.map(json.dumps) | st.text(max_size=20), max_size=5))
def test_no_event_keeps_codexs_stream_from_reading_its_usage(lines):
    stream = codex_stream.Stream(Path("/w"), lambda _: None, lambda _: None)
    for each in [*lines, '{"type":"turn.completed","usage":{"input_tokens":7}}']:
        stream.feed(each)
    assert (stream.completed, stream.usage.input_tokens) == (True, 7)
