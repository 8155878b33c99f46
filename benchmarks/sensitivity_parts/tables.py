"""Markdown tables, and the figures in their cells."""

NOTHING = "–"


def print_table(title, rows):
    """Print rows that are dicts from a column's heading to its cell. With no rows, print nothing."""
    if not rows:
        return
    print(f"\n## {title}\n")
    print(_line(rows[0]))
    print("|" + "---|" * len(rows[0]))
    for row in rows:
        print(_line(row.values()))


def share(some, everything):
    if not everything:
        return NOTHING
    return f"{len(some)} of {len(everything)} ({len(some) / len(everything):.1%})"


def signed(gain):
    if gain is None:
        return NOTHING
    return f"{gain:+.1%}"


def _line(cells):
    return "| " + " | ".join(map(str, cells)) + " |"
