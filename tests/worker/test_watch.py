"""A done project is measured again when the user moves its branch."""

import json
import re
from datetime import UTC, datetime, timedelta

import pytest
from harness.world import METRIC, verdicts, wait_for

from autoresearchd.log import rows
from autoresearchd.log.fold.watch import Watch


def done(world, files=None, **keys):
    """A project that has reached its target of 100."""
    repo = world.app(files, **{"metric": METRIC | {"target": 100}} | keys)
    assert "is done" in world.cli("run", "app").stdout
    return repo


def move(world, repo, *values):
    for value in values:
        repo.commit({"value.txt": f"{value}\n"})
        output = world.cli("run", "app").stdout
    return output


def outcomes(world):
    return [row["outcome"] for row in world.rows("observation")]


@pytest.mark.slow
def test_three_declines_raise_one_suggestion_with_evidence_at_no_cost(world):
    repo = done(world)
    world.configure(world.project(repo, metric=METRIC | {"target": 100}), notify=f"cat >> {world.shared}/events")
    move(world, repo, 101, 102)
    repo.commit({"notes.txt": "only prose"})
    world.cli("run", "app")
    assert (outcomes(world), world.status()["suggestion"]) == (["worse", "worse", "same"], None)

    assert "3 declines in a row" in move(world, repo, 103)
    world.cli("run", "app")
    assert re.findall(r"score (\d+) -> (\d+)", world.cli("status").stdout) == [
        ("100", "101"),
        ("101", "102"),
        ("102", "103"),
    ]
    assert [json.loads(line)["kind"] for line in (world.shared / "events").read_text().splitlines()] == ["declines"]
    assert (world.status()["state"], world.status()["trend"]) == ("done", "declining")
    assert (world.rows("start"), repo.leftovers()) == ([], [])

    move(world, repo, 100)
    assert (world.status()["suggestion"], world.status()["trend"]) == (None, "volatile")


@pytest.mark.slow
def test_a_loss_of_a_fifth_starts_five_experiments_whose_winners_are_held(world):
    repo = done(world, auto_advance=True)
    world.always("[ $N -gt 2 ] || echo $((100 - N)) > value.txt")
    move(world, repo, 110)
    assert world.rows("suggestion") == []
    assert "20% worse than at its best; starting 5 experiments" in move(world, repo, 120)
    assert verdicts(world.rows()) == [("held", "improved")] * 2 + [("discard", "no_change")] * 3
    world.cli("run", "app")
    assert (len(world.rows()), repo.read("value.txt"), world.status()["state"]) == (5, "120\n", "done")

    world.cli("reject", "app", 2)
    world.cli("accept", "app", 1)
    world.cli("run", "app")
    assert (len(world.rows()), repo.read("value.txt"), world.status()["suggestion"]) == (5, "99\n", None)
    world.cli("audit")


def test_newly_failing_checks_are_raised_once_and_do_not_block(world):
    repo = done(world)
    repo.commit({"check.sh": "echo 'test_tax failed'; exit 1"})
    assert "test_tax failed" in world.cli("run", "app").stdout
    move(world, repo, 90)
    assert ([row["kind"] for row in world.rows("suggestion")], world.status()["state"]) == (["failing"], "done")
    repo.commit({"check.sh": "true"})
    world.cli("run", "app")
    assert (outcomes(world), world.status()["suggestion"]) == (["failing", "failing", "better"], None)


@pytest.mark.slow
def test_a_changed_benchmark_is_no_regression(world):
    repo = world.app(stop={"experiments": 1})
    world.cli("run", "app")
    repo.commit({"bench.sh": 'echo "METRIC score=$(cat value.txt)0"'})
    world.cli("run", "app")
    repo.commit({"bench.sh": 'n=$(cat new.txt) && echo "METRIC score=$n"', "new.txt": "5000"})
    world.cli("run", "app")
    assert (outcomes(world), world.rows("suggestion")) == (["same", "unknown"], [])


@pytest.mark.slow
def test_noise_is_no_trend(world):
    # The seed decides nearly all of the reading, and both sides of a pair have the same.
    repo = world.app(
        {"bench.sh": 'echo "score=$(( $(cat value.txt) + AUTORESEARCH_SEED % 90 ))"'}, stop={"experiments": 1}
    )
    world.cli("run", "app")
    for number in range(3):
        repo.commit({"notes.txt": str(number)})
        world.cli("run", "app")
    assert (outcomes(world), world.status()["trend"]) == (["same"] * 3, "stagnant")
    move(world, repo, 50)
    assert world.status()["trend"] == "improving"


@pytest.mark.slow
def test_thirty_days_without_a_gain_is_a_suggestion_that_starts_nothing(world):
    done(world, auto_advance=True)
    log = world.state / "log.jsonl"
    for days, expected in ((29, []), (31, ["stale"]), (32, ["stale"])):
        then = (datetime.now(UTC) - timedelta(days=days)).strftime("%Y-%m-%dT%H:%M:%SZ")
        log.write_text(re.sub(r'"time":"[^"]+"', f'"time":"{then}"', log.read_text()))
        world.cli("run", "app")
        assert [row["kind"] for row in world.rows("suggestion")] == expected
    assert "31 days without a gain" in world.status()["suggestion"]["detail"]
    assert world.rows("start") == []


@pytest.mark.slow
def test_the_daemon_watches_unless_told_not_to(world):
    watched, unwatched = world.repo("app"), world.repo("other")
    target = METRIC | {"target": 100}
    world.configure(world.project(watched, metric=target), world.project(unwatched, metric=target, watch=False))
    world.cli("start")
    wait_for(lambda: len(world.rows("done")) == 2, "both to be done")
    unwatched.commit({"value.txt": "200\n"})
    watched.commit({"value.txt": "200\n"})
    world.wait_on_screen("=autoresearch:0.1", "worth another", "100% worse")
    world.cli("stop")
    world.cli("run", "other")
    assert [row["project"] for row in world.rows("observation")] == ["app"]


def test_a_gain_between_declines_starts_their_count_afresh():
    watch, alarms = Watch(), []
    for outcome in ("worse", "worse", "better", "worse", "worse", "worse", "worse", "worse", "worse"):
        row = rows.Observation(project="app", commit="c", base="b", outcome=outcome)
        alarms.append(bool(watch.alarm(row)))
        watch.observe(row)
    assert [index for index, raised in enumerate(alarms) if raised] == [5, 8]


@pytest.mark.slow
def test_lifting_a_block_does_not_reopen_a_done_project(world):
    repo = done(world, auto_advance=True)
    world.plan(*["exit 1"] * 3, "echo 1 > value.txt")
    repo.commit({"value.txt": "150\n", "tests/test_new.py": ""})
    world.cli("run", "app", code=1)
    world.cli("resume", "app")
    world.cli("run", "app")
    assert [row["status"] for row in world.rows()] == ["error"] * 3 + ["held", "discard"]


@pytest.mark.slow
def test_advancing_ends_when_its_cause_has_passed(world):
    repo = done(world, auto_advance=True)
    repo.commit({"value.txt": "150\n"})
    world.cli("run", "app", "-n", 1)
    move(world, repo, 100)
    assert (len(world.rows()), world.status()["state"]) == (1, "done")


@pytest.mark.slow
def test_a_dependency_can_regress_and_a_loss_outlasts_failing_checks(world):
    repo = done(world, {"bench.sh": 'echo "score=$(cat requirements.txt)"', "requirements.txt": "100"})
    kinds = []
    for files in ({"requirements.txt": "600"}, {"check.sh": "false"}, {"check.sh": "true"}):
        repo.commit(files)
        world.cli("run", "app")
        kinds.append(world.status()["suggestion"]["kind"])
    assert kinds == ["loss", "failing", "loss"]


@pytest.mark.slow
def test_a_revert_is_no_regression(world):
    world.app(stop={"experiments": 1}, auto_advance=True)
    world.run("echo 50 > value.txt")
    world.cli("revert", "app", 1)
    world.cli("run", "app")
    assert (len(world.rows()), world.rows("suggestion")) == (1, [])


@pytest.mark.slow
def test_failing_checks_are_advanced_in_fix_mode(world):
    repo = done(world, auto_advance=True)
    repo.commit({"broken": ""})
    world.always('echo "$AUTORESEARCH_MODE" > "$SHARED/mode"; echo mended > broken')
    repo.commit({"check.sh": '[ "$(cat broken)" = mended ]'})
    world.cli("run", "app")
    assert (verdicts(world.rows()), (world.shared / "mode").read_text()) == ([("held", "improved")], "fix\n")
    repo.commit({"notes.txt": "meanwhile"})
    world.cli("accept", "app", 1)
    assert "score: baseline 100, best 100" in world.cli("run", "app").stdout
    assert (repo.read("broken"), world.status()["suggestion"], len(world.rows())) == ("mended\n", None, 1)
    world.cli("audit")
