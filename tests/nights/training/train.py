"""Trains a bigram language model by stochastic gradient descent: `uv run train.py`."""

import math
import random
import time

from prepare import ALPHABET, TIME_BUDGET, TOKEN_BUDGET, evaluate_bpb, load

LEARNING_RATE = 0.063

random.seed(42)
logits = [[random.gauss(0, 0.1) for _ in ALPHABET] for _ in ALPHABET]


def predict(token):
    weights = [math.exp(logit) for logit in logits[token]]
    total = sum(weights)
    return [weight / total for weight in weights]


began = time.monotonic()
for step, (token, target) in enumerate(random.choices(load("train"), k=TOKEN_BUDGET)):
    chances = predict(token)
    logits[token] = [logit - LEARNING_RATE * chance for logit, chance in zip(logits[token], chances, strict=True)]
    logits[token][target] += LEARNING_RATE
    if step % 5000 == 0:
        print(f"\rstep {step} | loss: {-math.log(chances[target]):.4f}", end="", flush=True)
    if time.monotonic() - began > TIME_BUDGET:
        break

print("\n---")
print(f"val_bpb:          {evaluate_bpb(predict):.6f}")
print(f"training_seconds: {time.monotonic() - began:.1f}")
