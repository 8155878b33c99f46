"""A probe of `frequencies`: every short list of three words."""

import itertools

import wordstats

for length in range(6):
    for all_words in itertools.product(["fig", "pear", "plum"], repeat=length):
        print(f"frequencies({list(all_words)}) = {wordstats.frequencies(list(all_words))}")
