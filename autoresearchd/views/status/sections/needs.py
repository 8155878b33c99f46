"""The section "Needs you" of `status`."""

from autoresearchd.views import colours
from autoresearchd.views.status.needs import Need, NeedKind
from autoresearchd.views.status.screen import Line, Screen

_MOST_EVIDENCE_LINES = 7
_COMMAND_SAYS_ENOUGH = (NeedKind.HELD, NeedKind.BRANCH, NeedKind.FINDINGS, NeedKind.STUCK, NeedKind.UNDECIDED)


def in_full(needs: list[Need]) -> list[Line]:
    lines = _heading(needs)
    for need in needs:
        lines.append(_subject(need) + Line(need.headline))
        lines += evidence(need.detail)
        if need.command:
            lines.append(Line("    next: ", (need.command, "bold")))
    return lines


def in_brief(needs: list[Need]) -> list[Line]:
    lines = _heading(needs)
    for need in needs:
        lines += _brief(need, width=None)
    return lines


def fitted(needs: list[Need], screen: Screen, room: int) -> list[Line]:
    """Show as many needs in brief as fit into `room` rows, and count the rest. The first is always shown."""
    lines = _heading(needs)
    for index, need in enumerate(needs):
        longer = lines + _brief(need, screen.width)
        rows = screen.rows_of(longer)
        if need is not needs[-1]:
            rows += 1  # For the line that counts the rest.
        if index > 0 and rows > room:
            rest = f"  and {len(needs) - index} more: see `autoresearchd report`"
            return [*lines, Line((rest, "yellow"))]
        lines = longer
    return lines


def evidence(detail: str) -> list[Line]:
    """Indent the last of the lines that follow a detail's first."""
    lines = [line for line in detail.split("\n")[1:] if line]
    return [Line("    ", line) for line in lines[-_MOST_EVIDENCE_LINES:]]


def colour(need: Need) -> str:
    return colours.of(need.kind, default="yellow")


def _heading(needs: list[Need]) -> list[Line]:
    if not needs:
        return []
    return [Line(), Line(("Needs you", "bold"))]


def _brief(need: Need, width: int | None) -> list[Line]:
    if need.kind in _COMMAND_SAYS_ENOUGH:
        return [_subject(need) + Line((need.command, "bold"))]
    lines = [(_subject(need) + Line(need.headline)).cut(width)]
    if need.command:
        lines.append(Line("    ", (need.command, "bold")))
    return lines


def _subject(need: Need) -> Line:
    return Line((f"  {need.project} {need.brief}", colour(need)), ": ")
