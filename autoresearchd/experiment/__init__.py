"""One experiment, from its plan to its row in the log. Read `run.py` first."""
