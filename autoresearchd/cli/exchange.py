"""Commands that exchange results with other tools."""

from contextlib import suppress
from pathlib import Path

import click

from autoresearchd.base import paths
from autoresearchd.base.errors import UsageError
from autoresearchd.base.text import printable
from autoresearchd.cli import common


@click.command("import")
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--project", "name", metavar="NAME", help="Default: the project that holds PATH.")
@common.json_option
@common.config_option
def import_(path: Path, name: str | None, as_json: bool) -> None:
    """Add another tool's log to a project's memory, as unverified.

    PATH is a project's folder, or a log in it: the JSONL of pi-autoresearch or its ZCode port, or the results table of
    karpathy/autoresearch or maxsim. Runs that were imported before are not added again.
    """
    from autoresearchd.exchange import importing
    from autoresearchd.log.log import Log

    path = paths.typed(path)
    logs, config = importing.logs_at(path), common.config_in_force()[0]
    project = common.find_project(config, name).name if name else importing.project_holding(config, path)
    results = importing.import_logs(Log(), project, logs)
    if as_json:
        common.print_json({"project": project, "added": sum(each.added for each in results), "logs": results})
    for result in results:
        if not as_json:
            click.echo(printable(result.summary(project)))
        for warning in result.warnings():
            click.echo(printable(warning), err=True)


@click.command()
@common.project_argument
@click.option(
    "--format",
    "form",
    type=click.Choice(["tsv", "jsonl"], case_sensitive=False),
    default="tsv",
    help="maxsim's table (the default), or pi-autoresearch's log.",
)
@common.config_option
def export(name: str, form: str) -> None:
    """Print a project's experiments in another tool's format."""
    from autoresearchd.exchange import exporting

    name, project = common.logged_name(name), None
    with suppress(UsageError):  # Results stay readable without a config.
        project = common.config_in_force()[0].project(name)
    result = exporting.export(name, project, form)
    click.echo("".join(line + "\n" for line in result.lines).encode(), nl=False)
    for note in result.notes:
        click.echo(printable(note), err=True)


COMMANDS: list[click.Command] = [import_, export]
