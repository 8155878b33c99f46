"""Reads what is new in the transcripts, and lists what recurs."""

from autoresearchd.friction.model import Survey


def survey(left_out: list[str]) -> Survey:
    """What recurs in the user's sessions, but for those in the folders `left_out`."""
    return Survey(frictions=[], rare=[], began=[])
