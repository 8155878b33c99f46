"""The digest in Markdown."""

from collections.abc import Iterable, Iterator

from autoresearchd.base.markdown import plain
from autoresearchd.base.text import count, headline, one_line
from autoresearchd.log import benchmark_table, rows, wording
from autoresearchd.log.words import Status
from autoresearchd.views.report import sentences
from autoresearchd.views.report.digest import Chapter, Digest
from autoresearchd.views.status.needs import HOW_TO_REVIEW, Need, NeedKind

_MOST_WINS = 50
_LONGEST_CAUSE = 400


def markdown(digest: Digest) -> str:
    lines = [f"# {chapter.caveat} in {plain(chapter.name)}\n" for chapter in digest.projects if chapter.caveat]
    lines += [f"# Report of {digest.time.astimezone():%Y-%m-%d %H:%M}", "", sentences.headline(digest)]
    lines += _section("## Needs you", _needs(digest))
    for chapter in digest.projects:
        lines += _chapter(chapter)
    return "\n".join(lines)


def _needs(digest: Digest) -> Iterator[str]:
    held_in = {chapter.name: chapter.held for chapter in digest.projects}
    for need in digest.needs:
        if need.kind == NeedKind.HELD:
            yield _subject(need)
            yield from _held(held_in[need.project])
        else:
            yield f"{_subject(need)} {plain(headline(need.detail))}"
        if need.command:
            yield f"  - `{need.command}`"


def _subject(need: Need) -> str:
    return f"- **{plain(need.project)}** {need.brief}:"


def _held(winners: list[rows.Experiment]) -> Iterator[str]:
    for row in winners:
        if row.detail:
            yield f"  - {_win(row)} ({plain(row.detail)})"
        else:
            yield f"  - {_win(row)}"
        yield from _benchmarks(row, indent="    ")
        for note in row.notes:
            yield f"    - {plain(note)}"
    yield f"  - {HOW_TO_REVIEW}:"


def _chapter(chapter: Chapter) -> list[str]:
    lines = ["", f"## {plain(chapter.name)}"]
    lines += ["", f"{count(chapter.experiments, 'experiment')}. {_state(chapter)}."]
    if chapter.total:
        lines += ["", f"**Total gain.** {plain(sentences.total(chapter.total))}"]
    lines += _section(_merged_heading(chapter), _merged(chapter.wins))
    lines += _section("### Did it help?", (f"- {line[0].upper()}{line[1:]}." for line in chapter.follow_ups))
    lines += _section("### What failed", _failures(chapter))
    if second_tries := sentences.second_tries(chapter):
        lines += ["", second_tries]
    lines += _section("### Findings", _findings(chapter))
    lines += ["", f"**Cost.** {sentences.cost(chapter.cost_usd, chapter.won)}."]
    return lines


def _state(chapter: Chapter) -> str:
    state = chapter.state.capitalize()
    if chapter.detail:
        return f"{state}: {plain(chapter.detail).rstrip('.')}"
    return state


def _merged_heading(chapter: Chapter) -> str:
    if chapter.unpushed:
        return f"### Merged ({chapter.unpushed} not pushed)"
    return "### Merged"


def _merged(wins: list[rows.Experiment]) -> Iterator[str]:
    if earlier := wins[:-_MOST_WINS]:
        yield f"- {count(len(earlier), 'earlier one')}: see `autoresearchd log`"
    for row in wins[-_MOST_WINS:]:
        yield f"- {_win(row)}"
        yield from _benchmarks(row, indent="  ")


def _benchmarks(row: rows.Experiment, indent: str) -> list[str]:
    """A suite's table, as a block of code within an item of a list."""
    table = benchmark_table.lines(row.metric, benchmark_table.BRIEF)
    if not table:
        return []
    return ["", *(f"{indent}    {line}" for line in table), ""]


def _win(row: rows.Experiment) -> str:
    commit = row.commit or ""
    line = f"#{row.id} {plain(wording.title(row))} (`{commit[:7]}`)"
    if row.status == Status.KEEP and row.bound_for:
        line += f", only on {plain(row.branch)} so far"
    if grounds := wording.grounds(row):
        line += f": {plain(grounds)}"
    if behaviour := wording.behaviour(row):
        line += f"; {plain(behaviour)}"
    if cost := wording.cost_in_context(row):
        line += f"; {cost}"
    return line


def _failures(chapter: Chapter) -> Iterator[str]:
    for group in chapter.failures:
        yield f"- **{group.count} {plain(group.reason)}**: {group.meaning}"
        if earlier := group.count - len(group.latest):
            yield f"  - {count(earlier, 'earlier one')}: see `autoresearchd log`"
        for row in group.latest:
            example = ": ".join(filter(None, [wording.title(row), _cause(row)]))
            yield f"  - #{row.id} {plain(example)}".rstrip()


def _cause(row: rows.Experiment) -> str:
    """Say why an experiment failed. The gain of one that the user took back is not why."""
    parts = []
    if row.gain is not None and not row.status.is_taken_back:
        parts.append(f"gain {wording.percent(row.gain)}")
    if why := headline(row.detail):
        parts.append(why)
    if row.learned:
        parts.append(f"learned: {row.learned}")
    return one_line("; ".join(parts), _LONGEST_CAUSE)


def _findings(chapter: Chapter) -> Iterator[str]:
    for line in chapter.coverage:
        yield f"- {line}"
    for finding in chapter.findings:
        yield f"- {finding.id}. {plain(wording.finding(finding))}"
        if finding.scenario:
            yield f"  - {plain(finding.scenario)}"


def _section(heading: str, body: Iterable[str]) -> list[str]:
    """Put a heading over some lines. With no lines, there is no section."""
    lines = list(body)
    if not lines:
        return []
    return ["", heading, "", *lines]
