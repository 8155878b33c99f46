"""A held winner whose branch moves, or whose project's config changes."""

import pytest
from harness.noise import FEW_RUNS
from harness.parts import PARTS, lowers
from harness.world import SAMPLE, says, verdicts

# Each version of the code takes its wobble from a list, in turn. The lists are the same for both, until a test makes
# the winner's rough: then its first readings are bad luck, though their mean still shows its gain.
WOBBLY = """
value=$(($(cat value.txt) - $(cat bonus.txt)))
[ "$value" -ge 90 ] || value=90
version=$(cat value.txt)
echo >> "$SHARED/runs-$version"
wobbles=$(cat "$SHARED/wobbles-$version" 2>/dev/null || echo 0 1 0 -1)
set -- $wobbles
shift $((($(wc -l < "$SHARED/runs-$version") - 1) % $#))
echo "METRIC score=$((value + $1))"
"""
WIN = "echo 90 > value.txt"


def held_on_a_noisy_metric(world, **keys):
    repo = world.app({"bench.sh": WOBBLY, "bonus.txt": "0\n"}, merge="review", **keys)
    assert verdicts(world.run(WIN)) == [("held", "improved")]
    return repo


def have_bad_luck(world):
    (world.shared / "wobbles-90").write_text("0 25 22 -25 -22")
    (world.shared / "runs-90").write_text("")


def outcomes(world):
    return verdicts(world.json("log"))


@pytest.mark.slow
def test_bad_luck_does_not_discard_a_held_winner(world):
    repo = held_on_a_noisy_metric(world, metric=FEW_RUNS)
    for number in range(2):
        repo.commit({"notes.txt": f"note {number}\n"})
        have_bad_luck(world)
        world.run("true")
        assert outcomes(world)[0] == ("held", "improved")
        world.cli("audit")
    assert "neither shown nor ruled out" in world.cli("show", "app", 1).stdout

    world.cli("accept", "app", 1)
    assert (repo.read("value.txt"), repo.read("notes.txt")) == ("90\n", "note 1\n")
    assert "It won on an earlier base" in repo.git("log", "-1", "--format=%b")
    world.cli("audit")


@pytest.mark.slow
def test_a_held_winner_whose_gain_is_gone_is_discarded(world):
    repo = held_on_a_noisy_metric(world)
    repo.commit({"bonus.txt": "10\n"})  # The user has made the same gain in another way.
    assert "not_better" in world.cli("accept", "app", 1, code=1).stderr
    assert (outcomes(world), repo.read("value.txt")) == ([("discard", "not_better")], "100\n")


@pytest.mark.slow
def test_a_win_says_nothing_under_another_benchmark(world):
    repo = held_on_a_noisy_metric(world, metric=FEW_RUNS)
    repo.commit({"bench.sh": WOBBLY + "# Another version.\n"})
    have_bad_luck(world)
    world.cli("accept", "app", 1, code=1)
    assert outcomes(world)[0][0] == "discard"


@pytest.mark.slow
def test_a_held_winner_that_fails_a_check_is_discarded(world):
    repo = held_on_a_noisy_metric(world)
    repo.commit({"check.sh": "grep -q 100 value.txt\n"})
    world.cli("accept", "app", 1, code=1)
    assert outcomes(world) == [("discard", "checks_failed")]


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["fix", "judge", "security"])
def test_a_winner_that_the_config_can_no_longer_judge_is_refused_and_stays_held(world, mode):
    repo = world.app(PARTS, merge="review")
    world.run(lowers("a"))
    world.configure(world.project(repo, mode=mode, metric=None))
    repo.commit({"notes.txt": "more\n"})
    refusal = world.cli("accept", "app", 1, code=1).stderr
    assert all(part in refusal for part in ("`mode: improve`", "autoresearchd reject app 1"))
    assert outcomes(world) == [("held", "improved")]

    world.configure(world.project(repo, merge="review"))
    world.cli("accept", "app", 1)
    assert repo.read("a") == "5\n"


def test_a_judged_winner_does_not_land_without_the_commands_that_are_now_measured(world):
    repo = world.app(mode="judge", metric=None)
    world.always('grep -q clearer A/notes.txt && w=A || w=B; echo "{\\"winner\\": \\"$w\\"}"', role="judge")
    assert verdicts(world.run("echo clearer > notes.txt")) == [("held", "improved")]
    world.configure(world.project(repo, metric=None))
    repo.commit({"value.txt": "7\n"})
    assert "`mode: judge`" in world.cli("accept", "app", 1, code=1).stderr
    assert repo.read("notes.txt") == SAMPLE["notes.txt"]


@pytest.mark.slow
@pytest.mark.parametrize("how", ["cherry-picked", "cherry-picked and edited", "applied by hand"])
def test_a_held_winner_that_the_user_has_taken_is_landed(world, how):
    repo = world.app(PARTS, merge="review")
    first, _ = world.run(lowers("a"), lowers("b"))
    repo.commit({"notes.txt": "more\n"})
    if how == "applied by hand":
        repo.commit({"a": "5\n"})
    else:
        repo.git("cherry-pick", first["commit"])
    if how == "cherry-picked and edited":
        repo.commit({"a": "4\n"})

    world.run(says(description="nothing"))
    assert outcomes(world)[:2] == [("keep", "improved"), ("held", "improved")]
    assert world.status()["kept"] == 1
    assert "What failed" not in world.saved(3, "prompt.md")
    world.cli("audit")


@pytest.mark.slow
def test_a_cherry_pick_whose_conflict_the_user_resolved_is_landed(world):
    repo = world.app(PARTS, merge="review")
    (row,) = world.run(lowers("a"))
    repo.commit({"a": "11\n"})
    repo.git("cherry-pick", row["commit"], check=False)
    repo.write({"a": "6\n"})
    repo.git("-c", "core.editor=true", "commit", "--all")
    world.run("true")
    assert outcomes(world)[0] == ("keep", "improved")


@pytest.mark.slow
def test_another_commit_with_the_same_trailers_is_not_taken_for_the_winner(world):
    repo = world.app(PARTS, merge="review")
    world.run(lowers("a"))
    repo.commit({"b": "9\n"}, "experiment: lower a\n\nAutoresearch-Project: app\nAutoresearch-Experiment: 1")
    world.cli("accept", "app", 1)
    assert repo.read("a") == "5\n"


@pytest.mark.slow
def test_a_winner_that_only_undid_part_of_a_rejected_one_has_not_landed(world):
    world.app(PARTS, merge="review")
    world.run("echo 1 > a; echo 12 > b", "echo 10 > b")
    world.cli("reject", "app", 1)
    assert outcomes(world) == [("rejected", "improved"), ("discard", "no_change")]


@pytest.mark.slow
def test_a_cherry_picked_winner_can_be_reverted(world):
    repo = world.app(PARTS, merge="review")
    (row,) = world.run(lowers("a"))
    repo.commit({"notes.txt": "more\n"})
    repo.git("cherry-pick", row["commit"])
    copy = repo.tip()
    world.run("true")
    world.cli("revert", "app", 1)
    assert (repo.read("a"), copy in repo.git("log", "-1", "--format=%b")) == ("10\n", True)
    world.cli("audit")


@pytest.mark.slow
def test_a_winner_that_needs_review_once_it_is_judged_again_stays_held(world):
    repo = world.app()
    (repo.path / "value.txt").write_text("mine\n")
    assert verdicts(world.run(WIN)) == [("held", "improved")]
    repo.git("checkout", "value.txt")
    repo.commit({"notes.txt": "more\n"})
    world.configure(world.project(repo, probe=True))

    world.run("true")

    assert (outcomes(world)[0], repo.read("value.txt")) == (("held", "improved"), "100\n")
    world.cli("accept", "app", 1)
    assert repo.read("value.txt") == "90\n"
