"""The parts of `sensitivity.py`."""
