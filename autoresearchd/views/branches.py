"""What `finalize` has made."""

import shlex
from pathlib import Path

from rich.text import Text

from autoresearchd.base import paths
from autoresearchd.base.text import listing
from autoresearchd.log import wording
from autoresearchd.review.pull_requests.branch import Branch
from autoresearchd.views import style


def describe(branches: list[Branch], caveat: str) -> list[Text]:
    lines = []
    if caveat:
        lines.append(style.text(caveat))
    for branch in branches:
        made = "" if branch.is_new else " (made earlier)"
        lines.append(style.text((branch.name, "bold"), f", from {branch.base[:7]}{made}"))
        lines.append(style.text(f"  {wording.ids(branch.experiments)}: {listing(branch.files)}"))
        lines += _evidence(branch)
        lines.append(style.text(f"  description: {paths.shorten(branch.description)}"))
    return lines


def next_steps(branches: list[Branch], checkout: Path) -> str:
    """Say how to push the branches. It is plain text, since a wrapped command cannot be pasted."""
    lines = ["", "Nothing was pushed. Read each description, and then:", "", f"cd {shlex.quote(str(checkout))}"]
    for branch in branches:
        lines += branch.commands
    return "\n".join(lines)


def _evidence(branch: Branch) -> list[Text]:
    if branch.metric is None:
        return [style.text("  passes the checks")]
    lines = [style.text("  ", wording.evidence(branch.metric))]
    if branch.doubt:
        advice = f"  On its own it {branch.doubt}. If it needs another experiment, use --join."
        lines.append(style.text((advice, "yellow")))
    return lines
