"""The parts of `night.py`."""
