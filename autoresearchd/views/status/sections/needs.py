"""The section "Needs you" of `status`."""

from rich.console import Console
from rich.text import Text

from autoresearchd.views import style
from autoresearchd.views.status.needs import Need, NeedKind

_MOST_EVIDENCE_LINES = 7
_COMMAND_SAYS_ENOUGH = (NeedKind.HELD, NeedKind.BRANCH, NeedKind.FINDINGS, NeedKind.STUCK, NeedKind.UNDECIDED)


def in_full(needs: list[Need]) -> list[Text]:
    lines = _heading(needs)
    for need in needs:
        lines.append(_subject(need) + style.text(need.headline))
        lines += evidence(need.detail)
        if need.command:
            lines.append(style.text("    next: ", (need.command, "bold")))
    return lines


def in_brief(needs: list[Need]) -> list[Text]:
    lines = _heading(needs)
    for need in needs:
        lines += _brief(need, width=None)
    return lines


def fitted(needs: list[Need], screen: Console, room: int) -> list[Text]:
    """Show as many needs in brief as fit into `room` rows, and count the rest. The first is always shown."""
    lines = _heading(needs)
    for index, need in enumerate(needs):
        longer = lines + _brief(need, screen.width)
        rows = style.height(longer, screen)
        if need is not needs[-1]:
            rows += 1  # For the line that counts the rest.
        if index > 0 and rows > room:
            rest = f"  and {len(needs) - index} more: see `autoresearchd report`"
            return [*lines, style.text((rest, "yellow"))]
        lines = longer
    return lines


def evidence(detail: str) -> list[Text]:
    """Indent the last of the lines that follow a detail's first."""
    lines = [line for line in detail.split("\n")[1:] if line]
    return [style.text("    ", line) for line in lines[-_MOST_EVIDENCE_LINES:]]


def colour(need: Need) -> str:
    return style.colour(need.kind, default="yellow")


def _heading(needs: list[Need]) -> list[Text]:
    if not needs:
        return []
    return [Text(), style.text(("Needs you", "bold"))]


def _brief(need: Need, width: int | None) -> list[Text]:
    if need.kind in _COMMAND_SAYS_ENOUGH:
        return [_subject(need) + style.text((need.command, "bold"))]
    lines = [style.cut(_subject(need) + style.text(need.headline), width)]
    if need.command:
        lines.append(style.text("    ", (need.command, "bold")))
    return lines


def _subject(need: Need) -> Text:
    return style.text((f"  {need.project} {need.brief}", colour(need)), ": ")
