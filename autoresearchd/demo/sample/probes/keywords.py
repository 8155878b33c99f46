"""A probe of `keywords`: titles and bodies that are empty, repeat themselves or tie."""

import itertools

import wordstats

TEXTS = ["", "?!", "Fig", "fig FIG", "pear, plum", "plum plum plum fig", "Plum and pear and fig"]

for title, body, limit in itertools.product(TEXTS, TEXTS, [0, 1, 2, 10]):
    print(f"keywords({title!r}, {body!r}, {limit}) = {wordstats.keywords(title, body, limit)}")
