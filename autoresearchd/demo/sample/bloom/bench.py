import os
import random

from bloom import Bloom

ITEMS, QUERIES = 1000, 20_000

dice = random.Random(os.environ.get("AUTORESEARCH_SEED", "0"))
names = [b"user-%d" % number for number in dice.sample(range(10**6), ITEMS + QUERIES)]
seen = Bloom(8009)
for name in names[:ITEMS]:
    seen.add(name)
assert all(name in seen for name in names[:ITEMS])
print(f"METRIC false_hits={sum(name in seen for name in names[ITEMS:])}")
