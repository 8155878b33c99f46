"""The frictions in the user's sessions, listed."""

from rich.text import Text

from autoresearchd.base import paths
from autoresearchd.base.text import count
from autoresearchd.friction.model import Friction, Survey
from autoresearchd.friction.survey import FEWEST_SESSIONS
from autoresearchd.views import style

_INDENT = "     "


def as_lines(survey: Survey, width: int | None) -> list[Text]:
    if not survey.began:
        return [style.text(f"There are no sessions of yours in {paths.shorten(paths.claude_dir() / 'projects')}.")]
    sessions = count(len(survey.began), "session")
    if not survey.frictions:
        return [style.text(f"Read {sessions}. Nothing went wrong in {FEWEST_SESSIONS} or more of them.")]
    since = survey.began[0].astimezone()
    lines = [style.text(f"{count(len(survey.frictions), 'friction')} in {sessions} since {since:%Y-%m-%d}")]
    for rank, friction in enumerate(survey.frictions, 1):
        lines.append(Text())
        lines += [style.cut(line, width) for line in _entry(rank, friction)]
    return lines


def _entry(rank: int, friction: Friction) -> list[Text]:
    lines = [
        style.text(f"{rank:>3}  ", (friction.summary, "bold")),
        style.text(_INDENT, _figures(friction)),
    ]
    if friction.repository:
        lines.append(_detail("only in", paths.shorten(friction.repository)))
    last = friction.moments[-1]
    if last.request:
        lines.append(_detail("you asked", last.request))
    if last.said and last.said not in friction.summary and last.said not in last.request:
        lines.append(_detail("you said", last.said))
    return lines


def _figures(friction: Friction) -> str:
    parts = [
        friction.kind.replace("_", " "),
        count(friction.sessions, "session"),
        f"{friction.tokens:,} tokens",
        f"last on {friction.moments[-1].time.astimezone():%Y-%m-%d}",
    ]
    return " · ".join(parts)


def _detail(label: str, words: str) -> Text:
    return style.text(_INDENT, (f"{label:<11}", "dim"), words)
