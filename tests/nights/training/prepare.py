"""The data and the evaluation. Run it once, to make the data."""

import math
import random
from itertools import pairwise
from pathlib import Path

TIME_BUDGET = 300  # Seconds of training, at most.
TOKEN_BUDGET = 30_000  # This runs out first, so that the result does not depend on the machine's load.

ALPHABET = " abcdefghijklmnopqrstuvwxyz"
DATA = Path.home() / ".cache" / "autoresearch" / "data"

WORDS = "the quick brown fox jumps over a lazy dog while five wizards box and then judge my vow of black quartz"


def load(split):
    """Pairs of a token and the next."""
    return list(pairwise(ALPHABET.index(letter) for letter in (DATA / f"{split}.txt").read_text()))


def evaluate_bpb(predict):
    """Bits per byte on the validation text. `predict` gives the weight of each token after a given one."""
    table, pairs = [predict(token) for token in range(len(ALPHABET))], load("val")
    return -sum(math.log2(table[token][target] / sum(table[token])) for token, target in pairs) / len(pairs)


if __name__ == "__main__":
    DATA.mkdir(parents=True, exist_ok=True)
    dice = random.Random(0)
    for split, length in (("train", 20_000), ("val", 5_000)):
        (DATA / f"{split}.txt").write_text(" ".join(dice.choices(WORDS.split(), k=length)))
