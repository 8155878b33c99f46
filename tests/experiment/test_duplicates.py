"""A change that the user took back is a duplicate. The same lines at another place are another change."""

import pytest
from harness.world import verdicts

BLOCK = "step\nstep\nstep\nslow\nstep\nstep\nstep\n"
FILES = {"code.txt": BLOCK * 3, "bench.sh": 'echo "METRIC score=$((100 + 10 * $(grep -c slow code.txt)))"'}


def speed_up(line):
    return f"sed -i '{line}s/slow/fast/' code.txt"


@pytest.mark.slow
def test_the_same_edit_at_another_place_is_a_different_change(world):
    repo = world.app(FILES, merge="review", stuck={"after": 99})
    world.run(speed_up(4))
    world.cli("reject", "app", 1)
    (elsewhere,) = world.run(speed_up(11))
    assert (verdicts([elsewhere]), elsewhere["notes"]) == ([("held", "improved")], [])
    world.cli("reject", "app", 2)

    repo.commit({"code.txt": "".join(f"heading {number}\n" for number in range(7)) + FILES["code.txt"]})
    first, second, third = world.run(speed_up(11), speed_up(18), speed_up(25))
    assert verdicts([first, second, third]) == [
        ("discard", "duplicate"),
        ("discard", "duplicate"),
        ("held", "improved"),
    ]
    assert ("#1," in first["detail"], "#2," in second["detail"]) == (True, True)
