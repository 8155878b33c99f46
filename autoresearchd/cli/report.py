"""`report`: a digest for the morning after, as Markdown, as JSON or as a page."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from autoresearchd.base import paths, signals
from autoresearchd.base.text import printable
from autoresearchd.cli import common, json_output

if TYPE_CHECKING:
    from autoresearchd.config.schema import Config
    from autoresearchd.review.saved_total import Total


@click.command()
@common.optional_project_argument
@click.option("--html", "file", type=click.Path(path_type=Path), metavar="FILE", help="Write one self-contained page.")
@click.option("--watch", is_flag=True, help="Write that page again after each experiment. It reloads itself.")
@click.option(
    "--measure/--no-measure",
    default=None,
    help="Measure the total gain now, or not at all. Default: if there are new winners, and the metric is not slow.",
)
@common.json_option
@common.config_option
def report(name: str | None, file: Path | None, watch: bool, measure: bool | None, as_json: bool) -> None:
    """Print a digest in Markdown, or write it as a page.

    It has what needs you, the gains, the failures and the cost.
    """
    if (watch and not file) or (as_json and file):
        raise click.UsageError("--watch needs --html FILE, and --json cannot go with it.")
    config = common.config_in_force()
    only = common.optional_logged_name(name)
    signals.raise_on_end()
    if file is None:
        _print_digest(config, only, measure, as_json=as_json)
        return
    file = paths.typed(file)
    _write_page(config, only, file, measure, watch=watch)
    if watch:
        _keep_page_current(only, file, measure)


def _print_digest(config: "Config", only: str | None, measure: bool | None, *, as_json: bool) -> None:
    from autoresearchd.views.report import digest, markdown

    totals = _measure_totals(config, only, measure)
    gathered, _experiments = digest.gather(config, only, totals)
    if as_json:
        json_output.show(gathered)
    else:
        click.echo(printable(markdown.markdown(gathered)))


def _write_page(config: "Config", only: str | None, file: Path, measure: bool | None, *, watch: bool) -> None:
    from autoresearchd.views.report import page

    page.require_free(file)  # Before measuring, which may take minutes.
    totals = _measure_totals(config, only, measure)
    page.write(config, only, file, fresh=totals, reloads=watch)
    message = f"Wrote {file.absolute().as_uri()}"
    if watch:
        message += ". It is kept up to date until Ctrl-C."
    click.echo(printable(message))


def _keep_page_current(only: str | None, file: Path, measure: bool | None) -> None:
    """Write the page whenever the log has news. After Ctrl-C, write it once more, so that it stops reloading."""
    from autoresearchd.views import follow
    from autoresearchd.views.report import page

    if measure:
        measure = None  # --measure has had its measurement. From now on a total is measured when it is due.
    config = common.config_in_force()
    with suppress(signals.Ended):
        for _ in follow.news(only):
            config = common.config_if_usable() or config  # After a broken save, the last good config will do.
            page.write(config, only, file, reloads=True)
            if totals := _measure_totals(config, only, measure):
                page.write(config, only, file, fresh=totals, reloads=True)
    page.write(config, only, file)


def _measure_totals(config: "Config", only: str | None, measure: bool | None) -> "dict[str, Total]":
    """Measure each project's total gain: always, never, or if `measure` is None, where that is due."""
    from autoresearchd.log.log import Log
    from autoresearchd.log.project_log import ProjectLog
    from autoresearchd.review import total
    from autoresearchd.views.panes.steps import Steps
    from autoresearchd.workspace.workspace import Workspace

    log = Log()
    totals = {}
    for project in config.projects:
        if only not in (None, project.name):
            continue
        open_workspace = partial(Workspace, config, common.config_file(), project)
        with Steps().showing() as steps:
            measured = total.update(project, ProjectLog(log, project.name), steps, open_workspace, measure)
        if measured:
            totals[project.name] = measured
    return totals
