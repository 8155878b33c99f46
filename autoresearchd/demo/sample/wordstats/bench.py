"""Times the word counter on a batch of articles. Each seed gives another batch, of another size."""

import os
import random
import string
import time

import wordstats

ARTICLES = 1000

dice = random.Random(os.environ.get("AUTORESEARCH_SEED", "0"))
lexicon = ["".join(dice.choices(string.ascii_lowercase, k=7)) for _ in range(50)]


def text(length):
    return " ".join(dice.choices(lexicon, k=length))


batch_size = round(ARTICLES * dice.uniform(0.85, 1.15))
articles = [(text(8), text(110)) for _ in range(batch_size)]

started = time.process_time()
for title, body in articles:
    wordstats.keywords(title, body, 10)
milliseconds = (time.process_time() - started) * 1000
print(f"METRIC cpu_time={milliseconds:.2f}ms")
