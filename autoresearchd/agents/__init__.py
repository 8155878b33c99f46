"""The programs that can act as an agent, behind `protocol.py`."""
