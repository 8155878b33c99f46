"""Running a probe on old and new code, and finding out whether it can be trusted. Begin at `examination.py`."""
