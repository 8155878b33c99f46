"""What `finalize` has made."""

from rich.text import Text

from autoresearchd.base.text import listing
from autoresearchd.log import wording
from autoresearchd.review.finalize import Branch
from autoresearchd.views import style


def describe(branches: list[Branch], caveat: str) -> list[Text]:
    lines = [style.text(caveat)] * bool(caveat)
    for branch in branches:
        lines += [
            style.text((branch.name, "bold")),
            style.text(f"  {wording.ids(branch.experiments)}: {listing(branch.files)}"),
            style.text("  ", wording.evidence(branch.metric) if branch.metric else "passes the checks"),
        ]
        low, high = (branch.metric and branch.metric.interval) or (1, 1)
        if low <= 0:
            doubt = "is worse" if high < 0 else "shows no gain"
            lines.append(
                style.text((f"  On its own it {doubt}. If it needs another experiment, use --join.", "yellow"))
            )
    return [*lines, style.text(f"Each starts from {branches[0].base[:7]}. Nothing was pushed.")]
