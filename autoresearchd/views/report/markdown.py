"""The digest in Markdown."""

from autoresearchd.base.text import count, listing, one_line, plain
from autoresearchd.log import rows, wording
from autoresearchd.review.saved_total import Total
from autoresearchd.views.report.digest import Chapter, Digest, Failures

_MOST_WINS = 50


def markdown(digest: Digest) -> str:
    lines = [f"# {chapter.caveat} in {plain(chapter.name)}\n" for chapter in digest.projects if chapter.caveat]
    lines += [f"# Report of {digest.time.astimezone():%Y-%m-%d %H:%M}", "", headline(digest)]
    lines += _section("## Needs you", _needs(digest))
    for chapter in digest.projects:
        lines += _chapter(chapter)
    return "\n".join(lines)


def headline(digest: Digest) -> str:
    chapters = digest.projects
    kept, held = sum(len(each.wins) for each in chapters), sum(len(each.held) for each in chapters)
    tally = (
        f"{count(sum(each.experiments for each in chapters), 'experiment')}, {kept} merged"
        + f", {held} held" * bool(held)
    )
    gone = f" Left out, as no longer in the config: {listing(digest.removed)}." * bool(digest.removed)
    unpaid = " These are list prices, and you are on a subscription." * digest.is_on_subscription
    return f"{tally}. {cost(sum(each.cost_usd for each in chapters), kept + held)}.{unpaid}{gone}"


def cost(usd: float, wins: int) -> str:
    return f"${usd:.2f} spent" + (f", ${usd / wins:.2f} for each win" if wins else "")


def total(found: Total) -> str:
    if found.metric is None:
        return f"Not measured: {found.detail.rstrip('.')}."
    when = f" on {found.time.astimezone():%Y-%m-%d at %H:%M}" if found.time else ""
    return f"{wording.evidence(found.metric)}. Measured afresh{when}: {found.detail}."


def _why(row: rows.Experiment) -> str:
    gain = "" if row.gain is None else f"gain {wording.percent(row.gain)}"
    parts = [
        gain * (row.status not in rows.TAKEN_BACK),
        row.detail.split("\n")[0],
        row.learned and f"learned: {row.learned}",
    ]
    return one_line("; ".join(filter(None, parts)), 400)


def _needs(digest: Digest) -> list[str]:
    lines = []
    for need in digest.needs:
        held = next(each.held for each in digest.projects if each.name == need.project) if need.kind == "held" else []
        lines.append(
            f"- **{plain(need.project)}** {need.brief}:" + ("" if held else f" {plain(need.detail.splitlines()[0])}")
        )
        for row in held:
            lines += [f"  - {_win(row)}" + f" ({plain(row.detail)})" * bool(row.detail)]
            lines += [f"    - {plain(note)}" for note in row.notes]
        lines += [f"  - {need.detail.splitlines()[-1]}:"] * bool(held)
        lines += [f"  - `{need.command}`"] * bool(need.command)
    return lines


def _chapter(chapter: Chapter) -> list[str]:
    state = f"{chapter.state.capitalize()}{f': {plain(chapter.detail)}'.rstrip('.') * bool(chapter.detail)}."
    lines = ["", f"## {plain(chapter.name)}", "", f"{count(chapter.experiments, 'experiment')}. {state}"]
    lines += ["", f"**Total gain.** {plain(total(chapter.total))}"] if chapter.total else []
    older = len(chapter.wins) - _MOST_WINS
    wins = [f"- {older} earlier ones: see `autoresearchd log`"] * (older > 0) + [
        f"- {_win(row)}" for row in chapter.wins[-_MOST_WINS:]
    ]
    lines += _section("### Merged" + f" ({chapter.unpushed} not pushed)" * bool(chapter.unpushed), wins)
    lines += _section(
        "### What failed",
        [
            line
            for group in chapter.failures
            for line in (
                f"- **{group.count} {plain(group.reason)}**: {group.meaning}",
                *_examples(group),
            )
        ],
    )
    found = [
        f"- {each.id}. {plain(wording.finding(each))}" + f"\n  - {plain(each.scenario)}" * bool(each.scenario)
        for each in chapter.findings
    ]
    lines += _section("### Findings", [f"- {line}" for line in chapter.coverage] + found)
    return [*lines, "", f"**Cost.** {cost(chapter.cost_usd, len(chapter.wins) + len(chapter.held))}."]


def _examples(group: Failures) -> list[str]:
    told = [(row.id, ": ".join(filter(None, (row.description, _why(row))))) for row in group.latest]
    return [f"  - #{number} {plain(text)}" for number, text in told if text]


def _win(row: rows.Experiment) -> str:
    return f"#{row.id} {plain(wording.title(row))} (`{(row.commit or '')[:7]}`): {plain(wording.grounds(row))}"


def _section(heading: str, lines: list[str]) -> list[str]:
    return ["", heading, "", *lines] if lines else []
