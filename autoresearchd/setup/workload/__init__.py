"""`workload`: a benchmark that an agent writes for a project that has none. Begin at `offer.py`."""
