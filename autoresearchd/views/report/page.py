"""The report as one HTML page, which needs nothing but itself."""

from pathlib import Path

import jinja2

from autoresearchd.base import files, paths
from autoresearchd.base.errors import Failure
from autoresearchd.base.text import count, head, printable
from autoresearchd.config.schema import Config
from autoresearchd.log import records, rows, wording
from autoresearchd.review.saved_total import Total
from autoresearchd.views.report import chart, digest, markdown

_MARK = b'<meta name="generator" content="autoresearchd">'
_MOST_LOSERS, _MOST_WINNERS, _MOST_DIFF = 300, 300, 20_000


def write(
    config: Config, project: str | None, path: Path, *, fresh: dict[str, Total] | None = None, reloads: bool = False
) -> None:
    """The page is replaced in one step, so a browser never sees half of it."""
    require_free(path)
    found, closed = digest.gather(config, project, fresh or {})
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    template = environment.from_string(Path(__file__).with_name("page.html").read_text(encoding="utf-8"))
    helpers = {"chart": chart, "report": markdown, "wording": wording, "count": count, "listed": _listed, "diff": _diff}
    text = template.render(digest=found, closed=closed, reloads=reloads, **helpers)
    try:
        files.write_atomically(path, printable(text).encode())
    except OSError as error:
        raise Failure(
            f"Cannot write {paths.shorten(path)}: {error.strerror}. Check its folder, or name another file."
        ) from None


def require_free(path: Path) -> None:
    if not path.exists():
        return
    if path.is_file():
        with path.open("rb") as file:
            if not (start := file.read(1024)) or _MARK in start:
                return
    raise Failure(f"{paths.shorten(path)} exists, and is not a report. Name another file.")


def _listed(closed: list[rows.Experiment]) -> list[rows.Experiment]:
    """Newest first."""
    winners = [row for row in closed if row.status in rows.WON][-_MOST_WINNERS:]
    others = [row for row in closed if row.status not in rows.WON][-_MOST_LOSERS:]
    return sorted(winners + others, key=lambda row: -row.id)


def _diff(row: rows.Experiment) -> list[tuple[str, str]]:
    """Each line, with its class."""
    patch = head(records.read(row.project, row.id, "patch").decode(errors="replace"), _MOST_DIFF)
    kinds = {"+": "add", "-": "del", "@": "hunk"}
    return [
        ("meta" if line.startswith(("diff ", "index ", "+++ ", "--- ")) else kinds.get(line[:1], ""), line)
        for line in printable(patch).splitlines()
    ]
