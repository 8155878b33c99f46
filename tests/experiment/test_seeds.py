"""A seed's luck is no gain, and hides none."""

import difflib

import pytest
from harness.world import METRIC

from autoresearchd.experiment.checks.seeds import is_only_change

OURS = 'int(os.environ.get("AUTORESEARCH_SEED", 42))'


def patch(before, after):
    old = f"import torch\n{before}\ntrain()\n".splitlines(keepends=True)
    new = f"import torch\n{after}\ntrain()\n".splitlines(keepends=True)
    return "".join(difflib.unified_diff(old, new, "a/train.py", "b/train.py")).encode()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("torch.manual_seed(42)\ntorch.cuda.manual_seed(42)", "torch.manual_seed(137)\ntorch.cuda.manual_seed(137)"),
        (f"SEED = {OURS}", "# A better start.\nSEED = 7  # It converges sooner."),
        (f"random.seed({OURS})", f"random.seed({OURS} + 1)"),
        ("split(rows, random_state=0, size=5)", "split(rows, random_state=1_000, size=5)"),
        ("rng = default_rng(args.seed)", "rng = default_rng(args.seed * 3)"),
        ("const SEED: u64 = 100;", "const SEED: u64 = 7; // Luckier."),
        ("let rng = StdRng::seed_from_u64(1u64);", "let rng = StdRng::seed_from_u64(2u64);"),
        ("#define SEED 1", "#define SEED 2 /* luckier */"),
        ("srand(1);", "srand(2);"),
        ("std::mt19937 engine{1};", "std::mt19937 engine{2};"),
        ("var rng = new Random(1L);", "var rng = new Random(2L);"),
        ("var hashSeed int64 = 1", "var hashSeed int64 = 2 // a better start"),
        ("python train.py --seed 1 --steps 9", "python train.py --seed 2 --steps 9"),
        ('    "seed": 1,\r', '    "seed": 2,\r'),
    ],
)
def test_another_seed_is_recognised(before, after):
    assert is_only_change(patch(before, after))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("seed = 1\nrate = 0.1", "seed = 2\nrate = 0.2"),
        ("fit(seed=1, steps=10)", "fit(seed=1, steps=20)"),
        ("seed = slow_hash(key)", "seed = quick_hash(key)"),
        ("seed = 2 * slow(key)", "seed = 3 * slow(key)"),
        ("noise = np.random.random(100)", "noise = np.random.random(10)"),
        ("seed = 1\nsize = total // parts", "seed = 2\nsize = total // threads"),
        ("train --seed 1 --steps 9", "train --seed 2 --steps 5"),
        ("seed_count = 100", "seed_count = 10"),
        ("seed(1)\nload()", "load()\nseed(1)"),
        ("seed(1)  # One.", "seed(1)  # Two."),
    ],
)
def test_other_changes_are_left_to_the_critic(before, after):
    assert not is_only_change(patch(before, after))


@pytest.mark.slow
def test_luck_that_changes_sides_with_each_seed_is_no_gain(world):
    # One seed is lucky for the candidate and the next unlucky, so that the test is not left to chance.
    luck = 'echo $AUTORESEARCH_SEED >> "$SHARED/seeds"; n=$(($(uniq "$SHARED/seeds" | wc -l) + $(cat salt)))\n'
    world.app({"bench.sh": luck + 'echo "METRIC score=$((1000 + n % 2 * 50))"', "salt": "0"})
    assert [row["status"] for row in world.run("echo 1 > salt", "echo 3 > salt")] == ["discard", "discard"]


def test_a_slow_metric_compares_a_first_run_with_the_base_under_the_same_seed(world):
    # Each new seed is worse than the last, so the base's earlier readings beat a true gain.
    bench = 'echo $AUTORESEARCH_SEED >> "$SHARED/seeds"; n=$(uniq "$SHARED/seeds" | wc -l)\n'
    bench += 'echo "METRIC score=$(($(cat value.txt) + 100 * n))"'
    world.app({"bench.sh": bench}, metric=METRIC | {"slow": True})

    fluke, true = world.run("echo '99 + 50 * (n - 1)' > value.txt", "echo 70 > value.txt")

    assert fluke["status"] == "discard" and fluke["metric"]["runs"] >= 4  # Its pairs showed no shared noise.
    assert true["metric"]["runs"] >= 8 and true["metric"]["gain"] > 0
