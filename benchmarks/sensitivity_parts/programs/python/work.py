"""Counts made-up words and ranks them. Every round is as much work as any other."""

import time

ROUNDS = 1000
PAUSE_MS = 0


def run():
    if PAUSE_MS:
        time.sleep(PAUSE_MS / 1000)
    return sum(len(ranking(number)) for number in range(ROUNDS))


def ranking(state):
    counts = {}
    for _ in range(200):
        state = (state * 75 + 74) % 65537
        word = f"word-{state % 97}"
        counts[word] = counts.get(word, 0) + 1
    lines = [f"{count} {word.upper()}" for word, count in counts.items()]
    return "\n".join(sorted(lines))
