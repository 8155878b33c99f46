"""What a verdict rests on, as people are told it."""

from autoresearchd.log import rows, wording


def grounds(row: rows.Experiment) -> str:
    """Give the evidence for a verdict in a line, or nothing if the experiment ended before there was any."""
    if text := wording.grounds(row):
        return text
    has_won = row.status.is_win or row.status.is_taken_back
    if row.repairs and has_won:  # A repair measures nothing.
        return f"the reproduction of finding {row.repairs} fails without this change, and passes with it"
    return ""
