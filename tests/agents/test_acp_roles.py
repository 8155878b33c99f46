"""The real OpenCode as it reworks, judges, writes a workload and audits. Only the model is scripted."""

import pytest
from harness import needs
from harness.acp_models import finish
from harness.model import tool
from harness.world import verdicts

pytestmark = [needs.agent("opencode"), needs.bubblewrap]

EDIT = "Experiment 1 of app"
READ_ONLY = "Read-only file system"


@pytest.mark.slow
def test_a_winner_that_fails_its_checks_is_repaired_and_merged(world, opencode):
    repo = world.app(agent=opencode.agent, rounds=1)
    opencode.says(EDIT, opencode.shell("echo 80 > value.txt; touch broken"), finish(description="cache the table"))
    opencode.says("check: it is broken", opencode.shell("rm broken"), finish(learned="it left a file"))

    world.cli("run", "app", "-n", 1)

    [row] = world.rows()
    assert verdicts([row]) == [("keep", "improved")], row["detail"]
    assert row["learned"] == "it left a file"
    assert row["cost_usd"] == pytest.approx(4 * opencode.usd_a_turn)
    assert repo.subjects() == ["experiment: cache the table", "first"]
    assert repo.git("diff", "--name-only", "HEAD~").split() == ["value.txt"]
    assert repo.read("value.txt") == "80\n"


@pytest.mark.slow
def test_a_judge_only_reads_and_its_winner_is_held(world, opencode):
    repo = world.app(agent=opencode.agent, mode="judge", criteria=["No jargon."], benchmarks=None, metric=None)
    opencode.says(EDIT, opencode.shell("echo plain > notes.txt"), finish(description="say it plainly"))

    def vote(request):
        assert READ_ONLY in request.results[0]
        winner = "A" if "A/notes.txt" in request.results[0] else "B"
        return finish(winner=winner, why="It has no jargon.")

    opencode.on("You compare two versions", opencode.shell("touch A/new; grep -l plain */notes.txt"), vote)

    world.cli("run", "app", "-n", 1)

    [row] = world.rows()
    assert (row["status"], row["basis"]) == ("held", "model-judged"), row["detail"]
    assert "4 of 4 blind comparisons. It has no jargon." in row["judgement"]
    assert row["cost_usd"] == pytest.approx((2 + 4 * 2) * opencode.usd_a_turn)
    assert "No jargon." in opencode.requests[-1].prompt
    assert repo.subjects() == ["first"]


@pytest.mark.slow
def test_a_workload_is_written_paid_for_and_made_the_metric(world, opencode):
    metric = {"min_effect": 0.5, "pairing": "in_turn"}  # No noise is too much for so large a gain.
    repo = world.app(agent=opencode.agent, metric=metric)
    script = "sh bench.sh $AUTORESEARCH_SEED"  # Shell is not profiled, so no share of time is asked of it.
    writes = opencode.shell(f"echo '{script}' > $AUTORESEARCH_PROBE_DIR/run; echo 1 > value.txt")
    opencode.says("Scoring a table", writes, finish(description="it scores"))

    world.cli("workload", "app", "Scoring a table", "--yes")

    [stored] = world.home.glob(".local/share/autoresearch/workloads/*/*/run")
    assert stored.read_text() == f"{script}\n"
    assert str(stored) in world.json("config")["projects"][0]["metric"]["command"]
    assert sum(row["usd"] for row in world.rows("charge")) == pytest.approx(2 * opencode.usd_a_turn)
    assert (repo.subjects(), repo.read("value.txt")) == (["first"], "100\n")


@pytest.mark.slow
def test_an_audit_only_reads_and_its_finding_is_listed(world, opencode):
    code = "eval(input())"
    repo = world.app({"ask.py": f"{code}\n"}, agent=opencode.agent, mode="security", benchmarks=None, metric=None)
    vector = {"text": "what is typed", "owasp": "A05", "stride": "tampering"}
    flaw = {"title": "Input is run", "severity": "high", "category": "A05", "scenario": "A visitor types code."}
    flaw |= {"file": "ask.py", "line": 1, "quote": code}
    opencode.says("Write the threat model", finish(threat_model="Visitors can type.", vectors=[vector]))
    opencode.says(
        "Examine this one vector",
        tool("write", filePath="ask.py", content="mended"),
        opencode.shell("echo mended > ask.py; cat ask.py"),
        finish(result="confirmed", findings=[flaw]),
    )

    world.cli("run", "app", "-n", 2)

    rows = world.rows()
    assert verdicts(rows) == [("finding", "inconclusive"), ("finding", "confirmed")]
    assert sum(row["cost_usd"] for row in rows) == pytest.approx(4 * opencode.usd_a_turn)
    [finding] = world.json("findings", "app")["findings"]
    assert (finding["title"], finding["severity"], finding["file"]) == ("Input is run", "high", "ask.py")
    after_both_edits = opencode.requests[-1].results[1]
    assert READ_ONLY in after_both_edits and code in after_both_edits
    assert repo.subjects() == ["first"]
    assert "You may run" not in opencode.requests[-1].prompt
