"""A change that remembers results must gain on inputs that never repeat."""

import pytest
from harness.world import verdicts
from probed_samples import PYTHON, prompts, python_probe, writer_writes

LIBRARY = """# cost 100
import re


def pattern_for(word):
    re.purge()
    return re.compile(word + "s?")


def count(word, text):
    return len(pattern_for(word).findall(text))
"""
REMEMBERS_PATTERNS = "s/^def pattern_for/@__import__('functools').lru_cache\\n&/"
PROBE = python_probe("print(words.count('cat', 'cats and a cat'))")


def with_workload(code):
    return PROBE | {"workload": f'python3 -c "import words\n{code}"'}


def run(world, *tries, **keys):
    repo = PYTHON.app(world, **keys)
    repo.commit({"words.py": LIBRARY})
    writer_writes(world, *tries)
    [row] = world.run(PYTHON.edit(REMEMBERS_PATTERNS))
    return row


@pytest.mark.slow
def test_a_cache_that_helps_real_inputs_wins_once_the_workload_is_mended(world):
    row = run(world, PROBE, with_workload("for n in range(5000): words.count('cat', f'cat {n} $AUTORESEARCH_SEED')"))

    assert verdicts([row]) == [("keep", "improved")]
    assert "has no `workload`, though the change seems to remember results" in prompts(world)[1]
    assert row["notes"][-1].startswith("on inputs that never repeat, it gains +")
    assert [each["series"] for each in world.json("show", "app", 1)["comparisons"]] == ["metric", "workload"]
    world.cli("audit")


@pytest.mark.slow
@pytest.mark.parametrize(("code", "why"), [("1 / 0", "fails on the old code"), ("pass", "never reaches")])
def test_a_faulty_workload_neither_refuses_a_cache_nor_approves_it(world, code, why):
    row = run(world, with_workload(code))

    assert row["status"] == "held"
    assert why in row["not_probed"]
    assert why in prompts(world)[1]
    assert row["notes"][-1].startswith("not timed on inputs that never repeat")


def test_a_change_that_saves_memory_need_not_be_faster(world):
    metric = {"pattern": r"=(\d+)(?: bytes)?", "command": "sh bench.sh", "direction": "lower"}

    row = run(world, with_workload("pass"), metric=metric)

    assert verdicts([row]) == [("keep", "improved")]
    [prompt] = prompts(world)
    assert "workload" not in prompt


@pytest.mark.slow
def test_a_retry_faces_a_stricter_test_on_the_workload_too(world):
    row = run(world, with_workload("words.count('cat', 'cat'); words.pattern_for.__code__"))
    assert row["detail"] == "the candidate fails on inputs that never repeat"

    world.cli("retry", "app", 1, code=None)

    comparisons = world.json("show", "app", 2)["comparisons"]
    assert {each["series"]: each["rule"]["repeats"] for each in comparisons} == {"metric": 1, "workload": 1}
