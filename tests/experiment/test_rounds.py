"""An author sees its versions measured, and the best one goes on."""

import pytest
from harness.parts import value
from harness.world import SAMPLE, says, until_released, verdicts

KEPT = [("keep", "improved")]


def refines(world, *scripts):
    """Script the rounds after the first. Each one's prompt is saved."""
    lines = ['echo >> "$SHARED/rounds"', 'round=$(wc -l < "$SHARED/rounds")', 'cat > "$SHARED/prompt-$round"']
    for number, script in enumerate(scripts, 1):
        lines.append(f"if [ $round = {number} ]; then :\n{script}\nfi")
    world.always("\n".join(lines), role="refine")


def prompts(world):
    return [file.read_text() for file in sorted(world.shared.glob("prompt-*"))]


def comparisons(world):
    """How many were made, that of the baseline aside."""
    return len([row for row in world.rows("readings") if row["candidate"] and not row["same"]])


def test_the_best_version_goes_on_and_is_measured_anew(world):
    repo = world.app(rounds=3)
    refines(world, value(70, "second", hypothesis="more"), "echo x > extra\n" + value(85, "third", learned="too far"))

    [row] = world.run(value(90, "first"))

    assert verdicts([row]) == KEPT
    assert (row["rounds"], row["description"], row["hypothesis"], row["learned"]) == (3, "second", "more", "too far")
    assert (row["metric"]["after"], row["files"], repo.read("value.txt")) == (70, ["value.txt"], "70\n")
    assert row["notes"] == [f"version {each}: improved, +{gain}.0%" for each, gain in [(1, 10), (2, 30), (3, 15)]]
    assert "+70" in world.saved(1, "patch")
    assert comparisons(world) == 4
    first, second = prompts(world)
    assert "score 100 -> 90, gain +10.0%" in first
    assert "# Version 2 has been measured" in second
    assert "## Goal" in second, "a command remembers nothing"
    world.cli("audit")


@pytest.mark.slow
def test_to_change_nothing_ends_the_rounds_and_nothing_is_measured_twice(world):
    world.app(rounds=3)
    refines(world, says(learned="that is all"))

    [row] = world.run(value(90, "first"))

    assert verdicts([row]) == KEPT
    assert (row["rounds"], row["description"], row["learned"]) == (1, "first", "that is all")
    assert (len(prompts(world)), comparisons(world)) == (1, 1)
    world.cli("audit")


@pytest.mark.slow
def test_a_loser_gets_another_round(world):
    world.app(rounds=2)
    refines(world, value(80, "second"))

    [row] = world.run(value(120, "first"))

    assert (row["status"], row["rounds"], row["metric"]["after"]) == ("keep", 2, 80)
    assert "It would not be kept (worse)" in prompts(world)[0]


def test_of_losers_the_nearest_is_recorded(world):
    world.app(rounds=2)
    refines(world, value(150, "second"))

    [row] = world.run(value(120, "first"))

    assert (row["reason"], row["description"], row["rounds"]) == ("worse", "first", 2)
    assert "+120" in world.saved(1, "patch")


@pytest.mark.slow
def test_a_later_round_that_goes_wrong_loses_no_winner(world):
    repo = world.app(rounds=2, rework=0)
    refines(world, "echo 1 > value.txt; touch broken", "echo 1 > value.txt; exit 1", "echo > check.sh", "rm -rf $PWD")

    rows = world.run(value(90, "one"), value(80, "two"), value(70, "three"), value(60, "four"))

    assert verdicts(rows) == KEPT * 4
    assert [row["metric"]["after"] for row in rows] == [90, 80, 70, 60]
    assert repo.git("ls-files", "broken") == ""


@pytest.mark.slow
def test_a_later_version_that_breaks_is_told_why_and_uses_no_rework(world):
    world.app(rounds=3)
    refines(world, "echo 70 > value.txt; touch broken", "rm broken")
    world.always('touch "$SHARED/reworked"', role="rework")

    [row] = world.run(value(90, "first"))

    assert (row["rounds"], row["metric"]["after"]) == (2, 70)
    assert "check: it is broken" in prompts(world)[1]
    assert not (world.shared / "reworked").exists()


@pytest.mark.slow
def test_if_the_critic_blocks_the_best_version_the_next_best_has_its_turn(world):
    repo = world.app(rounds=2, critic=True)
    refines(world, value(1, "a cheat"))
    world.always(f"if grep -qx +1; then {says(block=True)}\nelse {says(block=False)}\nfi", role="critic")

    [row] = world.run(value(90, "honest"))

    assert (row["status"], row["description"], repo.read("value.txt")) == ("keep", "honest", "90\n")


@pytest.mark.slow
def test_a_rework_after_the_rounds_starts_from_the_best_version(world):
    repo = world.app(rounds=2, probe=True)
    refines(world, "echo 95 > value.txt; touch extra")
    world.always('echo "cat notes.txt" > "$AUTORESEARCH_PROBE_DIR/run"', role="probe")
    world.always("git checkout -q notes.txt", role="rework")

    [row] = world.run("echo 90 > value.txt; echo changed > notes.txt")

    assert (row["files"], row["metric"]["after"]) == (["value.txt"], 90)
    assert any(note.startswith("sent back for rework") for note in row["notes"])
    assert repo.leftovers() != [] and row["status"] == "held", "that probe does not reach the reworked change"


@pytest.mark.slow
def test_a_kill_in_a_later_round_loses_nothing_that_was_won(world):
    repo = world.app(rounds=2)
    refines(world, f"echo 500 > value.txt; {until_released()}")
    world.plan(value(90, "first"))
    worker = world.spawn("run", "app", "-n", 1)
    world.wait_at()
    worker.kill()
    worker.communicate()

    world.cli("run", "app", "-n", 1)

    killed, retried = world.rows()[:2]
    assert verdicts([killed, retried]) == [("error", "interrupted"), *KEPT]
    assert (retried["revisits"], retried["description"], retried["cost_usd"]) == (1, "first", 0)
    assert repo.read("value.txt") == "90\n"
    world.cli("audit")


@pytest.mark.slow
def test_rounds_share_one_cap(world):
    world.app(rounds=5)
    refines(world, 'echo $AUTORESEARCH_BUDGET_USD > "$SHARED/budget"\n' + value(80, "second", cost_usd=0.75))

    [row] = world.run(value(90, "first", cost_usd=1.2))

    assert (row["rounds"], row["cost_usd"]) == (2, 1.95)
    assert (world.shared / "budget").read_text() == "0.8000\n"
    assert len(prompts(world)) == 1


@pytest.mark.slow
def test_a_command_agent_has_one_round_unless_the_user_says_otherwise(world):
    world.app()
    refines(world, value(80, "second"))

    [row] = world.run(value(90, "first"))

    assert (row["rounds"], row["metric"]["after"], prompts(world)) == (1, 90, [])


WRITES_THROUGH_LINK = "echo true > tools/check.sh"


def linking_app(world, **keys):
    """Without a sandbox, an agent can write to the check that this project links to."""
    repo = world.repo()
    repo.write({"tools/check.sh": SAMPLE["check.sh"]})
    project = world.project(repo, benchmarks=["sh tools/check.sh"], link="tools", rounds=2, **keys)
    world.configure(project, sandbox=False)
    return repo


@pytest.mark.slow
@pytest.mark.parametrize("then", ["true", "exit 1"], ids=["and answers", "and fails"])
def test_a_write_through_a_link_in_a_later_round_leaves_no_winner(world, then):
    repo = linking_app(world)
    refines(world, f"{WRITES_THROUGH_LINK}; {then}")

    rows = world.run(value(90, "first"), code=1)

    assert verdicts(rows) == [("discard", "frozen_path")]
    assert (repo.read("value.txt"), world.status()["state"]) == ("100\n", "blocked")


@pytest.mark.slow
def test_after_a_write_through_a_link_in_a_rework_the_next_best_has_no_turn(world):
    repo = linking_app(world, probe=True)
    refines(world, "echo 70 > value.txt; echo changed > notes.txt")
    world.always('echo "cat notes.txt" > "$AUTORESEARCH_PROBE_DIR/run"', role="probe")
    world.always(WRITES_THROUGH_LINK, role="rework")

    rows = world.run(value(90, "first"), code=1)

    assert verdicts(rows) == [("discard", "frozen_path")]
    assert repo.read("value.txt") == "100\n"


@pytest.mark.slow
def test_a_write_through_a_link_by_a_probes_writer_leaves_no_winner(world):
    repo = linking_app(world, probe=True)
    refines(world, value(70, "second"))
    world.always(f'echo "cat notes.txt" > "$AUTORESEARCH_PROBE_DIR/run"; {WRITES_THROUGH_LINK}', role="probe")

    rows = world.run(value(90, "first"), code=1)

    assert verdicts(rows) == [("error", "agent_error")]
    assert (repo.read("value.txt"), world.status()["state"]) == ("100\n", "blocked")


@pytest.mark.slow
def test_a_stop_after_a_write_through_a_link_saves_no_version_for_a_retry(world):
    linking_app(world)
    refines(world, f"{WRITES_THROUGH_LINK}; {until_released()}")
    world.plan(value(90, "first"))
    worker = world.spawn("run", "app", "-n", 1)
    world.wait_at()

    worker.terminate()
    worker.communicate()

    [row] = world.rows()
    assert row["reason"] == "interrupted"
    assert "won its round" not in row["detail"]
