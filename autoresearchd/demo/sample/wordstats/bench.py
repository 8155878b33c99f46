import os
import random
import string
import time

import wordstats

WORDS = 6000

dice = random.Random(os.environ.get("AUTORESEARCH_SEED", "0"))
lexicon = ["".join(dice.choices(string.ascii_lowercase, k=7)) for _ in range(800)]
text = " ".join(dice.choices(lexicon, k=WORDS))

started = time.process_time()
wordstats.most_common(text, 10)
wordstats.richness(text)
print(f"METRIC cpu_ms={(time.process_time() - started) * 1000:.3f}")
