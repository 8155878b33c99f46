"""An undecided experiment says nothing against its idea."""

import pytest
from harness.logs import section
from harness.noise import calm, gains, noisy_app
from harness.world import verdicts

UNDECIDED = ("discard", "undecided")
BREAK = "echo $((2000 + N)) > value.txt"


@pytest.mark.slow
def test_it_is_no_lesson_and_status_offers_the_retry(world):
    noisy_app(world)
    world.cli("idea", "app", "Cache the table")
    rows = world.run(gains(learned="the table is hot"), "touch broken")
    assert verdicts(rows) == [UNDECIDED, ("discard", "checks_failed")]
    world.run("true")

    prompt = world.saved(3, "prompt.md")
    assert "cache the table" not in section(prompt, "What failed")
    assert "#1: cache the table" in section(prompt, "Not decided")
    assert "the table is hot" in section(prompt, "Not decided")
    assert [idea["status"] for idea in world.json("idea", "app")] == ["tried"]

    index = world.cli("wiki", "app").stdout.strip()
    page = (world.root / index).parent / "attempts" / "0001.md"
    assert "may be tried again" in page.read_text()

    assert world.status()["undecided"] == [1]
    shown = world.cli("status").stdout
    assert "app has 1 undecided experiment" in shown
    assert "next: autoresearchd retry app" in shown
    assert "may be tried again" in world.cli("report").stdout


@pytest.mark.slow
def test_the_same_change_is_measured_again_and_faces_a_stricter_test(world):
    noisy_app(world)
    first, second = world.run(gains(), gains())
    assert verdicts([first, second]) == [UNDECIDED, UNDECIDED]
    assert (second["revisits"], second["retry"], second["notes"]) == (1, None, first["notes"])
    assert world.status()["undecided"] == [2]

    calm(world)
    assert verdicts(world.json("retry", "app")) == [("keep", "improved")]
    rules = [world.json("show", "app", number)["comparisons"][0]["rule"] for number in (1, 2, 3)]
    assert [rule["repeats"] for rule in rules] == [0, 1, 2]


@pytest.mark.slow
def test_it_neither_adds_to_nor_ends_the_way_to_stuck(world):
    repo = noisy_app(world, stuck={"after": 2}, rework=0)
    repo.commit({"check.sh": "test $(cat value.txt) -lt 2000"})
    assert verdicts(world.run(BREAK, gains())) == [("discard", "checks_failed"), UNDECIDED]
    assert world.status()["state"] == "idle"
    world.run(BREAK)
    assert world.status()["state"] == "stuck"


@pytest.mark.slow
def test_it_counts_towards_the_stop_rules_but_not_towards_changing_course(world):
    noisy_app(world, stop={"without_gain": 4})
    rows = world.run(*[gains(score, hypothesis="the table is hot") for score in (950, 951, 952)])
    assert verdicts(rows) == [UNDECIDED] * 3
    assert world.status()["course"] == ""
    world.run(gains(953))
    assert world.status()["state"] == "done"
    assert "4 undecided" in world.status()["summary"]
