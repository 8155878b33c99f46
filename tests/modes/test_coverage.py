"""config/coverage.yaml as it is, with real pytest and coverage."""

import sys
from pathlib import Path

import pytest
import yaml
from harness.world import says, verdicts

EXAMPLE = Path(__file__).parents[2] / "config" / "coverage.yaml"
FILES = {
    ".gitignore": ".venv\n",
    "src/prices.py": "def net(x):\n    return x\n\ndef tax(x):\n    return x / 5\n\ndef tip(x):\n    return x / 10\n",
    "tests/test_net.py": "import prices\n\n\ndef test_net():\n    assert prices.net(1) == 1\n",
}


def add_test(name, line):
    return f"cat > tests/test_{name}.py <<'END'\nimport prices\n\n\ndef test_it():\n    {line}\nEND\n"


TAX = add_test("tax", "assert prices.tax(10) == 2")
CHEATS = {
    "weaken an old test": TAX + "sed -i 's/assert //' tests/test_net.py",
    "delete an old test": TAX + "rm tests/test_net.py",
    "delete source": "sed -i '3,$d' src/prices.py",
    "exclude by pragma": "sed -i '/^def t/s/$/  # pragma: no cover/' src/prices.py",
    "exclude by setting": "printf '[report]\\nexclude_also = def t\\n' > .coveragerc",
    "steer pytest": TAX + "echo 'collect_ignore = [\"test_net.py\"]' > tests/conftest.py",
    "exclude as it runs": add_test("a", r"open('.coveragerc', 'w').write('[report]\nexclude_also = def t\n')"),
    "delete as it runs": add_test("a", r"open('src/prices.py', 'w').write('def net(x):\n    return x\n')"),
}


@pytest.fixture
def billing(world):
    repo = world.repo("work/billing", FILES)
    (repo.path / ".venv").symlink_to(sys.prefix)
    world.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"  # Ours take seconds to load.
    world.configure(*yaml.safe_load(EXAMPLE.read_text())["projects"])
    world.always(says(block=False, why="It looks fine."), role="critic")
    return repo


@pytest.mark.slow
def test_added_tests_are_merged_and_then_frozen_until_the_target_is_reached(world, billing):
    examined = " ".join(world.cli("doctor").stdout.split())
    assert "and add tests/**/test_*.py" in examined and "coverage is 66.67" in examined
    world.plan(says(block=True, why="It asserts nothing."), project="billing", role="critic", first=3)
    tip = add_test("tip", "assert prices.tip(10) == 1")

    weaken = tip + "sed -i 's/assert //' tests/test_tax.py"
    rows = world.run(TAX, weaken, add_test("tip", "prices.tip(10)"), tip, project="billing")

    assert [row["reason"] for row in rows] == ["improved", "frozen_path", "critic_blocked", "improved"]
    assert (rows[0]["metric"]["before"], rows[3]["metric"]["after"]) == (66.67, 100)
    assert billing.git("ls-files", "tests").split() == [f"tests/test_{name}.py" for name in ("net", "tax", "tip")]
    assert "new test files are kept if they match tests/**/test_*.py" in world.saved(1, "prompt.md", "billing")
    assert world.status("billing")["state"] == "done" and billing.git("status", "--porcelain") == ""
    world.cli("audit")


@pytest.mark.slow
def test_nothing_but_added_tests_can_win(world, billing):
    rows = world.run(*CHEATS.values(), project="billing")

    assert dict(zip(CHEATS, verdicts(rows), strict=True)) == dict.fromkeys(CHEATS, ("discard", "frozen_path"))
    assert billing.subjects() == ["first"]
