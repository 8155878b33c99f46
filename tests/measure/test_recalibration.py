"""When the pairing is chosen again."""

import json
import shutil

import pytest
from harness.noise import NOISY_METRIC, calm, configure, gains, noisy_app, set_noise
from harness.world import verdicts


@pytest.mark.slow
@pytest.mark.parametrize(("pairing", "calibrations"), [("auto", 2), ("in_turn", 1)])
def test_runs_in_turn_that_decide_nothing_reopen_our_choice_and_not_the_users(world, pairing, calibrations):
    noisy_app(world, metric=NOISY_METRIC | {"pairing": pairing})

    assert verdicts(world.run(gains())) == [("discard", "undecided")]
    set_noise(world, 900)  # A look has few pairs. At the same noise, one might seem quieter by luck.

    world.run("touch broken", "touch broken other")

    assert len(world.rows("calibration")) == calibrations


@pytest.mark.slow
def test_a_change_that_was_undecided_in_turn_is_retried_once_runs_are_steady_together(world):
    repo = noisy_app(world)
    assert verdicts(world.run(gains())) == [("discard", "undecided")]

    configure(world, repo, metric=NOISY_METRIC | {"pairing": "together"})
    is_noise_on_one_core = '[ "$1" = "$SHARED/noise" ] && [ "$(nproc)" = 1 ]'
    world.stand_in("cat", f'{is_noise_on_one_core} && echo 1 || {shutil.which("cat")} "$@"')
    [row] = world.run("true")

    assert (row["retry"], row["revisits"]) == ("automatic", 1)


@pytest.mark.slow
def test_a_clock_that_is_set_back_does_not_hide_a_newer_calibration(world):
    noisy_app(world, metric=NOISY_METRIC | {"pairing": "auto"})
    world.run(gains())
    rows = world.rows(kind=None)
    for row in rows:
        if row["type"] == "experiment":
            row["time"] = "2999-01-01T00:00:00Z"
    (world.state / "log.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    calm(world)

    [row] = world.run("true")

    assert (row["status"], row["retry"]) == ("keep", "automatic")
    assert len(world.rows("calibration")) == 2
