"""What `finalize` has made."""

from rich.text import Text

from autoresearchd.base.text import listing
from autoresearchd.log import rows, wording
from autoresearchd.review.branch import Branch
from autoresearchd.views import style


def describe(branches: list[Branch], caveat: str) -> list[Text]:
    lines = []
    if caveat:
        lines.append(style.text(caveat))
    for branch in branches:
        lines.append(style.text((branch.name, "bold")))
        lines.append(style.text(f"  {wording.ids(branch.experiments)}: {listing(branch.files)}"))
        lines += _evidence(branch.metric)
    lines.append(style.text(f"Each starts from {branches[0].base[:7]}. Nothing was pushed."))
    return lines


def _evidence(metric: rows.Measurement | None) -> list[Text]:
    if metric is None:
        return [style.text("  passes the checks")]
    lines = [style.text("  ", wording.evidence(metric))]
    if doubt := _doubt(metric):
        lines.append(style.text((f"  On its own it {doubt}. If it needs another experiment, use --join.", "yellow")))
    return lines


def _doubt(metric: rows.Measurement) -> str | None:
    if metric.interval is None:
        return None
    low, high = metric.interval
    if high < 0:
        return "is worse"
    if low <= 0:
        return "shows no gain"
    return None
