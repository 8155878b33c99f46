"""A probe of `words`: all that may stand in a word, or between two."""

import wordstats

TEXTS = ["", " ", "one", "Two Words", "it's", "well-known", "snake_case", "R2D2", "3.14", "tab\tand\nline"]
TEXTS += ["Café in Zürich", "naïve", "Straße", "λόγος"]

for text in TEXTS:
    print(f"words({text!r}) = {wordstats.words(text)}")
