"""Running two sides against each other. `paired.py` has the loop."""
