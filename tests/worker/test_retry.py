"""`retry` judges saved patches again, with no author."""

import json
import signal

import pytest
from harness.logs import section
from harness.noise import calm, gains, noisy_app
from harness.parts import value
from harness.world import says, until_released, verdicts, wait_for

KEPT = ("keep", "improved")
NOT_BETTER = ("discard", "not_better")
NO_MONEY = {"daily_usd": 2.5}  # After an experiment that cost $1.

# While `fog` exists, no change shows. While `hold` does, a candidate's run waits.
FOGGY = {
    "bench.sh": f"""\
score=$(cat value.txt)
if [ -e "$SHARED/fog" ]; then score=100; fi
if [ -e "$SHARED/hold" ] && [ "$score" != 100 ]; then {until_released()}; fi
echo "METRIC score=$score"
"""
}


def missed_gain(world, **keys):
    """Make a project whose experiment 1 was a real gain, and lost."""
    repo = world.app(FOGGY, **keys)
    fog = world.shared / "fog"
    fog.touch()
    account = {"hypothesis": "it is hot", "next": "inline the loop", "question": "May I?", "cost_usd": 1}
    assert verdicts(world.run(value(90, "cache the table", **account))) == [NOT_BETTER]
    fog.unlink()
    world.always('touch "$SHARED/an-author-ran"')
    return repo


@pytest.mark.slow
def test_the_undecided_are_retried_best_first_at_no_cost(world):
    repo = noisy_app(world)
    world.cli("idea", "app", "Shave a little")
    world.cli("idea", "app", "Shave a lot")
    world.run(gains(990, "a little"), gains(870, "a lot"))
    best, other = sorted(world.rows(), key=lambda row: -row["metric"]["gain"])
    assert world.status()["undecided"] == [best["id"], other["id"]]

    calm(world)
    won, clashed = world.json("retry", "app")
    assert verdicts([won, clashed]) == [KEPT, ("discard", "conflict")]
    assert [(row["id"], row["revisits"], row["retry"]) for row in (won, clashed)] == [
        (3, best["id"], "asked"),
        (4, other["id"], "asked"),
    ]
    assert repo.subjects()[0] == f"experiment: {best['description']}"
    assert [start["reserved_usd"] for start in world.rows("start")] == [2, 2, 0, 0]
    statuses = {idea["id"]: idea["status"] for idea in world.json("idea", "app")}
    assert statuses == {best["idea"]: "accepted", other["idea"]: "tried"}

    assert "nothing undecided" in world.cli("retry", "app", code=1).stderr
    world.run("true")
    assert "What failed" not in world.saved(5, "prompt.md")
    world.cli("audit")


def test_a_loser_is_judged_on_todays_branch_with_the_gate_shut(world):
    repo = missed_gain(world)
    hooks = {"before": f"cat >> {world.shared}/hooks", "after": f"cat >> {world.shared}/hooks"}
    world.configure(world.project(repo, hooks=hooks), budget=NO_MONEY)
    tip = repo.commit({"notes.txt": "newer\n"})

    assert "#2, the retry of #1, is keep (improved)" in world.cli("retry", "app", "#1").stdout
    row = world.rows()[-1]
    assert (row["base"], row["cost_usd"], row["hypothesis"]) == (tip, 0, "it is hot")
    assert (row["next"], row["question"]) == ("", "")
    assert (repo.read("value.txt"), repo.read("notes.txt")) == ("90\n", "newer\n")
    assert not (world.shared / "an-author-ran").exists()
    events = [json.loads(line)["event"] for line in (world.shared / "hooks").read_text().splitlines()]
    assert events == ["before", "after"]

    assert verdicts(world.json("retry", "app", 1)) == [("discard", "no_change")]
    assert repo.leftovers() == []
    world.cli("audit")


@pytest.mark.slow
def test_a_retry_that_loses_counts_towards_no_rule_and_one_that_wins_takes_up_a_done_project(world):
    repo = missed_gain(world, stuck={"after": 2}, stop={"without_gain": 2, "experiments": 3})
    fog = world.shared / "fog"
    fog.touch()
    assert verdicts(world.json("retry", "app", 1) + world.json("retry", "app", 2)) == [NOT_BETTER] * 2
    assert (world.status()["state"], world.status()["course"]) == ("idle", "")

    world.plan("true", first=4)
    world.cli("run", "app", "-n", 1)
    assert section(world.saved(4, "prompt.md"), "What failed").count("cache the table") == 1
    assert world.status()["state"] == "done"

    fog.unlink()
    assert verdicts(world.json("retry", "app", 3)) == [KEPT]
    assert (world.status()["state"], repo.read("value.txt")) == ("idle", "90\n")


@pytest.mark.slow
def test_it_faces_todays_checks(world):
    repo = missed_gain(world)
    repo.commit({"check.sh": "grep -q 100 value.txt"})
    assert verdicts(world.json("retry", "app", 1)) == [("discard", "checks_failed")]
    world.configure(world.project(repo, frozen=["value.txt"]))
    assert verdicts(world.json("retry", "app", 1)) == [("discard", "frozen_path")]
    assert not (world.shared / "an-author-ran").exists()


@pytest.mark.slow
def test_a_winner_waits_for_review_and_what_the_user_rejected_stays_refused(world):
    repo = missed_gain(world, merge="review")
    assert verdicts(world.json("retry", "app", 1)) == [("held", "improved")]
    assert "autoresearchd accept app 2" in world.cli("retry", "app", 2, code=1).stderr

    world.cli("reject", "app", 2)
    assert "you rejected it" in world.cli("retry", "app", 2, code=1).stderr
    assert verdicts(world.json("retry", "app", 1)) == [("discard", "duplicate")]
    assert repo.read("value.txt") == "100\n"


@pytest.mark.slow
def test_the_critic_is_paid_for_and_never_skipped(world):
    repo = missed_gain(world, critic=True)
    world.configure(world.project(repo, critic=True), budget=NO_MONEY)
    assert "Cannot retry #1 now: budget" in world.cli("retry", "app", 1, code=1).stderr
    assert len(world.rows("start")) == 1

    world.configure(world.project(repo, critic=True))
    world.always(says(block=True, why="It cheats.", cost_usd=0.25), role="critic")
    [row] = world.json("retry", "app", 1)
    assert (row["reason"], row["cost_usd"]) == ("critic_blocked", 0.25)
    assert world.rows("start")[-1]["reserved_usd"] == 2


@pytest.mark.slow
def test_what_cannot_be_retried_is_refused_before_anything_runs(world):
    world.app()
    assert "autoresearchd retry app ID" in world.cli("retry", "app", code=1).stderr
    world.run(value(110, "worse"), "true", value(90, "better"))
    refusals = {2: "no saved patch", 3: "it has won", 9: "no finished experiment #9"}
    for number, words in refusals.items():
        assert words in world.cli("retry", "app", 1, number, code=1).stderr
    assert "not a number" in world.cli("retry", "app", "latest", code=2).stderr
    assert (len(world.rows("start")), world.rows("request")) == (3, [])


@pytest.mark.slow
def test_an_exploratory_change_does_not_reach_the_main_branch(world):
    repo = missed_gain(world, integrity="exploratory")
    world.configure(world.project(repo))
    assert "it is exploratory" in world.cli("retry", "app", 1, code=1).stderr


@pytest.mark.slow
def test_a_base_that_fails_refuses_the_request_for_good(world):
    repo = missed_gain(world)
    repo.commit({"broken": ""})
    assert "The baseline fails" in world.cli("retry", "app", 1, code=1).stderr
    repo.git("revert", "--no-edit", "HEAD")
    assert [row["retry"] for row in world.run("true")] == [None]


@pytest.mark.slow
@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_retry_that_is_cut_short_is_closed_and_can_be_made_again(world, how):
    repo = missed_gain(world)
    (world.shared / "hold").touch()
    command = world.spawn("retry", "app", 1)
    world.wait_at()
    command.send_signal(how)
    command.communicate()
    (world.shared / "hold").unlink()

    assert [row["id"] for row in world.json("retry", "app", 1)] == [3]
    cut = world.rows()[1]
    assert (cut["reason"], cut["retry"], cut["revisits"], cut["cost_usd"]) == ("interrupted", "asked", 1, 0)
    assert (repo.read("value.txt"), repo.leftovers()) == ("90\n", [])


@pytest.mark.slow
def test_the_daemons_worker_serves_it_even_while_paused(world):
    repo = missed_gain(world)
    world.cli("pause", "app")
    world.cli("start")
    world.wait_on_screen(world.window(), "paused")

    assert verdicts(world.json("retry", "app", 1)) == [KEPT]
    world.wait_on_screen(world.window(), "a retry of #1")
    assert repo.read("value.txt") == "90\n"
    wait_for(lambda: world.status()["state"] == "paused", "the worker to rest again")


@pytest.mark.slow
def test_it_is_left_to_a_worker_whose_author_is_at_work(world):
    missed_gain(world)
    world.plan(until_released(), first=2)
    worker = world.spawn("run", "app", "-n", 2)
    world.wait_at()
    assert "will retry #1" in world.cli("retry", "app", 1).stdout

    world.release()
    wait_for(lambda: worker.poll() is not None, "the run to end")
    worker.communicate()
    assert [(row["retry"], row["status"]) for row in world.rows()[1:]] == [(None, "discard"), ("asked", "keep")]
