"""Commands for the morning after: the report, and branches for pull requests."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from autoresearchd.base import paths, signals
from autoresearchd.base.text import printable
from autoresearchd.cli import common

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
    from autoresearchd.views.report import digest, markdown, page

    if (watch and not file) or (as_json and file):
        raise click.UsageError("--watch needs --html FILE, and --json cannot go with it.")
    config = common.config_in_force()[0]
    only = common.logged_name(name) if name else None
    signals.raise_on_end()
    if file is None:
        found = digest.gather(config, only, _totals(config, only, measure))[0]
        return common.print_json(found) if as_json else click.echo(printable(markdown.markdown(found)))
    page.require_free(file := paths.typed(file))
    page.write(config, only, file, fresh=_totals(config, only, measure), reloads=watch)
    click.echo(printable(f"Wrote {file.absolute().as_uri()}" + ". It is kept up to date until Ctrl-C." * watch))
    return _keep_written(only, file, measure and None) if watch else None


def _keep_written(only: str | None, file: Path, measure: bool | None) -> None:
    from autoresearchd.base.errors import UsageError
    from autoresearchd.views import follow
    from autoresearchd.views.report import page

    config = common.config_in_force()[0]
    with suppress(signals.Ended):
        for _ in follow.news(only):
            with suppress(UsageError):  # A broken save: the last good config will do.
                config = common.config_in_force()[0]
            page.write(config, only, file, reloads=True)
            if fresh := _totals(config, only, measure):
                page.write(config, only, file, fresh=fresh, reloads=True)
    page.write(config, only, file)


def _totals(config: "Config", only: str | None, measure: bool | None) -> "dict[str, Total]":
    from autoresearchd.log.log import Log
    from autoresearchd.log.project_log import ProjectLog
    from autoresearchd.review import total
    from autoresearchd.views.panes.worker import Display
    from autoresearchd.workspace.workspace import Workspace

    log = Log()
    found = {}
    for project in config.projects:
        if only not in (None, project.name):
            continue
        open_workspace = partial(Workspace, config, common.config_file(), project)
        with Display(stderr=True).showing() as display:
            measured = total.update(project, ProjectLog(log, project.name), display, open_workspace, measure)
        if measured:
            found[project.name] = measured
    return found


def _ids(typed: str) -> set[int]:
    return {common.experiment_id(each.strip()) for each in typed.split(",")}


@click.command()
@common.project_argument
@click.option(
    "--base", metavar="COMMIT", help="Where the branches start. Default: before the first merge that is not pushed."
)
@click.option(
    "--join", "joins", multiple=True, type=_ids, metavar="ID,ID", help="Keep these experiments on one branch."
)
@click.option("--measure/--no-measure", default=True, help="Measure each branch, or only run the checks.")
@common.json_option
@common.config_option
def finalize(name: str, base: str | None, joins: tuple[set[int], ...], measure: bool, as_json: bool) -> None:
    """Split merged experiments into branches for pull requests."""
    from autoresearchd.log import summary
    from autoresearchd.log.log import Log
    from autoresearchd.log.progress import Progress
    from autoresearchd.log.project_log import ProjectLog
    from autoresearchd.review.finalize import Finalizer
    from autoresearchd.views.branches import describe
    from autoresearchd.views.panes.worker import Display
    from autoresearchd.workspace.workspace import Workspace

    config = common.config_in_force()[0]
    project = common.find_project(config, name)
    log = ProjectLog(Log(), project.name)
    signals.raise_on_end()
    with Display(stderr=True).showing() as display:
        finalizer = Finalizer(Workspace(config, common.config_file(), project), log, Progress(project.name, display))
        branches = finalizer.make_branches(base, list(joins), measure=measure)
    if as_json:
        common.print_json(branches)
    else:
        common.print_lines(describe(branches, summary.caveat(log.past, project)))
