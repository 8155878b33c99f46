"""The agent that needs no model."""

import pytest
from harness.world import SAMPLE

BENCH = """
. ./clean.conf
[ "$KIND" = tree ] && penalty=0 || penalty=50
echo "METRIC score=$(( (SIZE - 8) * (SIZE - 8) + penalty + 1 ))"
"""
SIZE = {"file": "tune.conf", "pattern": r"^SIZE=(\d+)$", "values": [32, 1, 2, 4, 8, 16]}
KIND = {"file": "tune.conf", "pattern": r"^KIND=(.*)$", "values": ["list", "hash", "tree"]}


def sweep(world, *parameters, conf="SIZE=3\nKIND=list\n", **keys):
    repo = world.repo(files=SAMPLE | {"bench.sh": BENCH, "tune.conf": conf})
    metric = {
        "name": "score",
        "command": "tr -d '\\r' < tune.conf | tail -n 2 > clean.conf; sh bench.sh",
        "direction": "lower",
    }
    agent = {"kind": "sweep", "parameters": list(parameters)}
    world.configure(world.project(repo, metric=metric, agent=agent), **keys)
    return repo


@pytest.mark.slow
def test_it_finds_the_best_setting_for_free_and_never_repeats_one(world):
    repo = sweep(world, SIZE, KIND, budget={"daily_usd": 0}, token_threshold={"api_budget_usd": 5})
    world.cli("run", "app", "-n", 3)
    output = world.cli("run", "app").stdout
    moves = [(row["description"].replace(" in tune.conf", ""), row["status"]) for row in world.rows()]
    assert moves == [
        ("set SIZE from 3 to 4", "keep"),
        ("set SIZE from 4 to 8", "keep"),
        ("set SIZE from 8 to 16", "discard"),
        ("set KIND from list to hash", "discard"),
        ("set KIND from list to tree", "keep"),
        ("set SIZE from 8 to 16", "discard"),
        ("set SIZE from 8 to 4", "discard"),
    ]
    assert repo.read("tune.conf") == "SIZE=8\nKIND=tree\n"
    assert "no neighbouring setting is better" in output
    assert (world.status()["state"], world.json("status")["budget"]["spent_usd"]) == ("done", 0)

    world.cli("resume", "app")
    world.cli("run", "app")
    assert len(world.rows()) == 7
    world.config_file.write_text(world.config_file.read_text().replace("- 16\n", "- 16\n      - 9\n"))
    world.cli("run", "app")
    assert [row["description"] for row in world.rows()[7:]] == ["set SIZE in tune.conf from 8 to 9"]
    world.cli("audit")


def test_only_the_value_changes_in_a_file_with_crlf_and_odd_bytes(world):
    conf = b"\xef\xbb\xbf# caf\xe9\r\n\nSIZE=8\r\nKIND=list\r\n"
    repo = sweep(world, KIND, conf=conf)
    world.cli("run", "app")
    assert (repo.path / "tune.conf").read_bytes() == conf.replace(b"list", b"tree")


@pytest.mark.parametrize(
    ("change", "code", "message"),
    [
        ({"pattern": "WIDTH=(.*)"}, 1, "matches 0 times in tune.conf"),
        ({"pattern": "=(.*)"}, 1, "matches 2 times"),
        ({"file": "absent.conf"}, 1, "no tracked file"),
        ({"values": [1, "1e3"]}, 1, "does not read that back"),
        ({"pattern": "SIZE"}, 2, "exactly one group"),
        ({"values": "1, 2, 4"}, 2, "put brackets around"),
        ({"file": "../outside"}, 2, "inside the project"),
    ],
)
def test_a_wrong_parameter_is_named_before_any_experiment(world, change, code, message):
    sweep(world, SIZE | change)
    assert message in world.cli("run", "app", code=code).stderr
    assert world.rows("start") == []


@pytest.mark.slow
def test_a_value_set_by_hand_begins_the_search_afresh(world):
    repo = sweep(world, SIZE, conf="SIZE=8\nKIND=list\n")
    world.cli("run", "app")
    repo.commit({"tune.conf": "SIZE=16\nKIND=list\n"})
    world.cli("resume", "app")
    world.cli("run", "app")
    assert repo.read("tune.conf").startswith("SIZE=8\n")
