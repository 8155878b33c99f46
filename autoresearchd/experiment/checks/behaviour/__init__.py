"""Whether a candidate behaves as its base does. Begin at `checks.py`; `measure/probes/` runs the probes."""
