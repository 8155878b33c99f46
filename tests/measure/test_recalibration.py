"""When the pairing is chosen again."""

import pytest
from harness.noise import NOISY_METRIC, gains, noisy_app
from harness.world import verdicts


@pytest.mark.slow
@pytest.mark.parametrize(("pairing", "calibrations"), [("auto", 2), ("in_turn", 1)])
def test_runs_in_turn_that_decide_nothing_reopen_our_choice_and_not_the_users(world, pairing, calibrations):
    noisy_app(world, metric=NOISY_METRIC | {"pairing": pairing})

    rows = world.run(gains(), "touch broken", "touch broken other")

    assert verdicts(rows)[0] == ("discard", "undecided")
    assert len(world.rows("calibration")) == calibrations
