"""Commands that exchange results with other tools."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from autoresearchd.base import paths
from autoresearchd.base.text import printable
from autoresearchd.cli import common, json_output
from autoresearchd.exchange.formats import Format

if TYPE_CHECKING:
    from autoresearchd.config.schema import Project


@click.command("import")
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--project", "name", metavar="NAME", help="Default: the project that holds PATH.")
@common.json_option
@common.config_option
def import_(path: Path, name: str | None, as_json: bool) -> None:
    """Add another tool's log to a project's memory, as unverified.

    PATH is a project's folder, or a log in it: the JSONL of pi-autoresearch or its ZCode port, or the results table of
    karpathy/autoresearch or maxsim. A list of ideas, in ideas.md, is read too. Nothing is added twice.
    """
    from autoresearchd.exchange import ideas, importing
    from autoresearchd.log.log import Log

    path = paths.typed(path)
    logs = importing.logs_at(path)
    project = _receiving_project(name, path)
    results = importing.import_logs(Log(), project.name, logs)
    taken = ideas.Taken()
    if file := importing.ideas_at(path):
        taken = ideas.take_over(Log(), project, file)
    if as_json:
        added = sum(result.added for result in results)
        json_output.show({"project": project.name, "added": added, "logs": results, "ideas": taken})
    for result in results:
        if not as_json:
            click.echo(printable(result.summary(project.name)))
        for warning in result.warnings():
            click.echo(printable(warning), err=True)
    if file and not as_json:
        click.echo(printable(f"{paths.shorten(file)}: {taken.summary(project) or 'no new ideas.'}"))


def _receiving_project(name: str | None, path: Path) -> "Project":
    from autoresearchd.exchange import importing

    return common.project_named(name or importing.project_holding(common.config_in_force(), path))


@click.command()
@common.project_argument
@click.option(
    "--format",
    "form",
    type=click.Choice([form.value for form in Format], case_sensitive=False),
    default="tsv",
    help="maxsim's table (the default), or pi-autoresearch's log.",
)
@common.config_option
def export(name: str, form: str) -> None:
    """Print a project's experiments in another tool's format."""
    from autoresearchd.exchange import exporting

    name = common.logged_name(name)
    project = None
    if config := common.config_if_usable():  # Results stay readable without one.
        project = config.project(name)
    exported = exporting.export(name, project, Format(form))
    text = "".join(line + "\n" for line in exported.lines)
    click.echo(text.encode(), nl=False)  # The file is UTF-8, whatever the locale.
    for note in exported.notes:
        click.echo(printable(note), err=True)
