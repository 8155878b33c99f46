"""When the pairing is chosen again."""

import shutil

import pytest
from harness.noise import NOISY_METRIC, configure, gains, noisy_app
from harness.world import verdicts


@pytest.mark.slow
@pytest.mark.parametrize(("pairing", "calibrations"), [("auto", 2), ("in_turn", 1)])
def test_runs_in_turn_that_decide_nothing_reopen_our_choice_and_not_the_users(world, pairing, calibrations):
    noisy_app(world, metric=NOISY_METRIC | {"pairing": pairing})

    rows = world.run(gains(), "touch broken", "touch broken other")

    assert verdicts(rows)[0] == ("discard", "undecided")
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
