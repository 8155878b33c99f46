"""What an ACP agent is charged when it reports its cost otherwise than OpenCode and Gemini CLI do."""

import pytest
from harness.acp_script import scripted_agent

DEARER_EACH_ROUND = """
        is_first = open("value.txt").read() == "100\\n"
        open("value.txt", "w").write("90\\n")
        finish()
        report(0.1 if is_first else 0.25)
        end_turn()
"""


def row_of(world, turn, rates=None, **keys):
    agent = scripted_agent(world, turn)
    if rates:
        agent["rates"] = rates
    world.app(agent=agent, critic=False, probe=False, **keys)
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


@pytest.mark.parametrize(
    ("usage", "usd"),
    [
        ({"totalTokens": 101_000, "outputTokens": 1000}, 1.1),
        ({"totalTokens": 101_000, "inputTokens": 50_000, "cachedReadTokens": 50_000, "outputTokens": 1000}, 0.65),
    ],
    ids=["only the total", "the cache left out of the input"],
)
def test_tokens_that_only_the_total_counts_are_charged(world, usage, usd):
    rates = {"input": 10, "cached_input": 1, "output": 100}
    row = row_of(world, f"finish(); end_turn(usage={usage})", rates)
    assert row["cost_usd"] == pytest.approx(usd)
