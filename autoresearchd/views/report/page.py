"""The report as one HTML page, which needs nothing but itself."""

from dataclasses import dataclass
from pathlib import Path

import jinja2

from autoresearchd.base import files, paths
from autoresearchd.base.errors import Failure
from autoresearchd.base.text import count, head, printable
from autoresearchd.config.schema import Config
from autoresearchd.log import benchmark_table, rows, wording
from autoresearchd.review.saved_total import Total
from autoresearchd.views import lines, show
from autoresearchd.views.report import chart, digest, sentences

_MARK = b'<meta name="generator" content="autoresearchd">'
_MARK_IS_WITHIN = 1024  # Bytes from the start.
_MOST_WINNERS = 300
_MOST_LOSERS = 300
_MOST_DIFF = 20_000

_DIFF_HEADERS = ("diff ", "index ", "+++ ", "--- ")
_DIFF_CLASSES = {"+": "add", "-": "del", "@": "hunk"}


@dataclass(frozen=True)
class _DiffLine:
    css_class: str
    text: str


def write(
    config: Config, project: str | None, path: Path, *, fresh: dict[str, Total] | None = None, reloads: bool = False
) -> None:
    """Write the page of one project or of all. It is replaced in one step, so a browser never sees half of it."""
    require_free(path)
    report, experiments = digest.gather(config, project, fresh or {})
    html = _template().render(digest=report, experiments=experiments, reloads=reloads)
    try:
        files.write_atomically(path, printable(html).encode())
    except OSError as error:
        raise Failure(
            f"Cannot write {paths.shorten(path)}: {error.strerror}. Check its folder, or name another file."
        ) from None


def require_free(path: Path) -> None:
    """Raise Failure if writing to `path` would destroy anything but an earlier report."""
    if path.exists() and not _is_empty_or_a_report(path):
        raise Failure(f"{paths.shorten(path)} exists, and is not a report. Name another file.")


def _is_empty_or_a_report(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(_MARK_IS_WITHIN)
    return not start or _MARK in start


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.globals.update(
        chart=chart,
        sentences=sentences,
        wording=wording,
        count=count,
        outcome=lines.outcome,
        listed=_listed,
        gain=_gain,
        facts=_facts,
        benchmarks=benchmark_table.lines,
        diff=_diff,
    )
    return environment.get_template("page.html")


def _listed(experiments: list[rows.Experiment]) -> list[rows.Experiment]:
    """Choose the latest winners and the latest of the others, newest first."""
    winners = [row for row in experiments if row.status.is_win]
    others = [row for row in experiments if not row.status.is_win]
    return sorted(winners[-_MOST_WINNERS:] + others[-_MOST_LOSERS:], key=lambda row: -row.id)


def _gain(row: rows.Experiment) -> str:
    if row.gain is not None:
        return wording.short_percent(row.gain)
    if row.judgement:
        return "judged"
    return ""


def _facts(row: rows.Experiment) -> dict[str, str]:
    facts = {
        "Hypothesis": row.hypothesis,
        "Evidence": wording.grounds(row),
        "Behaviour": wording.behaviour(row),
        "Learned": row.learned,
        "Notes": "; ".join(row.notes),
    }
    return {label: text for label, text in facts.items() if text}


def _diff(row: rows.Experiment) -> list[_DiffLine]:
    patch = printable(head(show.patch(row), _MOST_DIFF))
    return [_DiffLine(_css_class(line), line) for line in patch.splitlines()]


def _css_class(line: str) -> str:
    if line.startswith(_DIFF_HEADERS):
        return "meta"
    return _DIFF_CLASSES.get(line[:1], "")
