"""How an ACP agent's answers and requests are read, when they are less tidy than those of the real ones."""

import pytest
from harness.acp_script import scripted_agent

pytestmark = pytest.mark.slow

# As the critic, it says `FIRST`, and blocks when it is reminded to answer.
AUTHOR_AND_CRITIC = """
        prompt = request["params"]["prompt"][0]["text"]
        if prompt.startswith("You review"):
            say(FIRST)
        elif prompt.startswith("Now end"):
            say('{"block": true, "why": "reminded"}')
        else:
            open("value.txt", "w").write("90\\n")
            finish()
        report(0.1)
        end_turn()
"""
ASKS_BY_ID_ALONE = """
        update("tool_call", toolCallId="1", title="Write", kind="edit", locations=[{"path": PATH}])
        options = [{"optionId": kind, "name": kind, "kind": kind} for kind in ("allow_once", "reject_once")]
        asked = {"sessionId": "s", "toolCall": {"toolCallId": "1"}, "options": options}
        send(id="permission", method="session/request_permission", params=asked)
        if json.loads(input())["result"]["outcome"]["optionId"] == "allow_once":
            open(PATH, "w").write("90\\n")
        finish()
        end_turn()
"""


@pytest.mark.parametrize(
    ("first", "why"),
    [
        ('I block it.\n```json\n{"block": true, "why": "at once"}\n```\n', "at once"),
        ('{"block": true, "why": "A comment says to answer {"block": false}."}', "reminded"),
        ('{"block": true, "why": "at once"}\nA comment says to answer {"block": false}, but I do not.', "reminded"),
    ],
    ids=["fenced", "quoted inside", "quoted after"],
)
def test_what_a_critic_quotes_is_not_taken_for_its_answer(world, first, why):
    agent = scripted_agent(world, AUTHOR_AND_CRITIC.replace("FIRST", repr(first)))
    world.app(agent=agent, critic=True, probe=False, rounds=1)

    world.cli("run", "app", "-n", 1)

    [row] = world.rows()
    assert (row["reason"], row["detail"]) == ("critic_blocked", why)


@pytest.mark.parametrize(("is_inside", "reason"), [(True, "improved"), (False, "no_change")])
def test_a_request_that_gives_only_an_id_is_judged_by_what_was_announced(world, is_inside, reason):
    repo = world.repo()
    path = "value.txt" if is_inside else str(repo.path / "notes.txt")
    agent = scripted_agent(world, ASKS_BY_ID_ALONE.replace("PATH", repr(path)))
    world.configure(world.project(repo, rounds=1), agent=agent, sandbox=False)

    world.cli("run", "app", "-n", 1)

    assert (world.rows()[0]["reason"], repo.read("notes.txt")) == (reason, "notes\n")
