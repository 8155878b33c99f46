"""Authors, which turn a plan into a proposal. `author.py` says what one is."""
