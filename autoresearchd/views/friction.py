"""The frictions in the user's sessions, listed."""

from rich.text import Text

from autoresearchd.base import paths
from autoresearchd.base.text import count
from autoresearchd.friction.model import Friction, Survey
from autoresearchd.friction.survey import FEWEST_SESSIONS
from autoresearchd.log.fold.frictions import Frictions, Tried
from autoresearchd.modes.friction import follow_up
from autoresearchd.modes.friction.follow_up import FollowUp
from autoresearchd.views import style

_INDENT = "     "


def as_lines(survey: Survey, known: Frictions, width: int | None) -> list[Text]:
    """Lay out the frictions. `known` has what the project for Claude's config has tried."""
    if not survey.began:
        return [style.text(f"There are no sessions of yours in {paths.shorten(paths.claude_dir() / 'projects')}.")]
    sessions = count(len(survey.began), "session")
    if not survey.frictions:
        return [style.text(f"Read {sessions}. Nothing went wrong in {FEWEST_SESSIONS} or more of them.")]
    since = survey.began[0].astimezone()
    lines = [style.text(f"{count(len(survey.frictions), 'friction')} in {sessions} since {since:%Y-%m-%d}")]
    follow_ups = {each.friction: each for each in follow_up.all_of(known, survey)}
    for rank, friction in enumerate(survey.frictions, 1):
        lines.append(Text())
        lines += [style.cut(line, width) for line in _entry(rank, friction)]
        if tried := known.tried.get(friction.key):
            lines.append(_experiment(tried, follow_ups.get(friction.key)))
    return lines


def _entry(rank: int, friction: Friction) -> list[Text]:
    lines = [
        style.text(f"{rank:>3}  ", (friction.summary, "bold")),
        style.text(_INDENT, _figures(friction)),
    ]
    if friction.repository:
        file = f"{paths.shorten(friction.repository)}/CLAUDE.md"
        lines.append(_detail("suggested", f"say so in {file}, as it happens only there"))
    last = friction.moments[-1]
    if last.request:
        lines.append(_detail("you asked", last.request))
    if last.said and last.said not in friction.summary and last.said not in last.request:
        lines.append(_detail("you said", last.said))
    return lines


def _experiment(tried: Tried, since: FollowUp | None) -> Text:
    if since is None:
        return _detail("tried", f"#{tried.id}, {tried.status}")
    return _detail("tried", f"#{tried.id}, accepted: {since}")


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
