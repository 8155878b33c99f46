"""Commands that report."""

from contextlib import suppress
from datetime import datetime

import click

from autoresearchd.base.errors import Failure, UsageError
from autoresearchd.base.text import count, printable
from autoresearchd.cli import common


def _moment(typed: str) -> datetime:
    from autoresearchd.views.filters import moment

    return moment(typed)


@click.command()
@common.optional_project_argument
@common.json_option
@common.config_option
def status(name: str | None, as_json: bool) -> None:
    """Show what is going on, what was won, and what needs you."""
    from autoresearchd.log.log import Log
    from autoresearchd.views.status.status import count_unpushed, gather

    config, error = common.config_in_force()
    config.projects = [common.find_project(config, name)] if name else config.projects
    now = gather(config, Log(), error)
    count_unpushed(config, now)
    if as_json:
        common.print_json(now)
    else:
        from autoresearchd.views.status import status_text

        common.print_lines(status_text.as_lines(now))


@click.command()
@common.optional_project_argument
@click.option("-n", "last", type=click.IntRange(min=1), metavar="N", help="Only the last N.")
@click.option(
    "--status", "outcomes", multiple=True, metavar="WORD", help="Only this status or reason, such as keep or worse."
)
@click.option("--since", type=_moment, metavar="WHEN", help="Only since then: 12h, 3d, today, yesterday or 2026-12-24.")
@click.option("-f", "--follow", is_flag=True, help="Go on printing experiments as they end.")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON array; with --follow, one object a line.")
@common.config_option
def log(
    name: str | None, last: int | None, outcomes: tuple[str, ...], since: datetime | None, follow: bool, as_json: bool
) -> None:
    """List the experiments, one line each."""
    from itertools import chain

    import msgspec

    from autoresearchd.log import reader
    from autoresearchd.views import filters, style
    from autoresearchd.views.follow import updates
    from autoresearchd.views.lines import Columns

    project, cursor = name and common.logged_name(name), reader.Cursor()
    every = reader.experiments(cursor, project or None)
    is_wanted = filters.matcher(outcomes, since, every)
    closed = list(filter(is_wanted, every))[-(last or 0) :]
    if damage := cursor.damage():
        click.echo(damage, err=True)
    if as_json and not follow:
        return common.print_json(closed)
    if not closed and not follow:
        return click.echo("No experiment matches." if every else "No experiments yet.")
    if not as_json:
        _print_caveats(project or None)
    screen = style.console()
    columns = Columns(screen, closed)
    with suppress(KeyboardInterrupt):
        for row in chain(closed, filter(is_wanted, updates(cursor, project or None)) if follow else ()):
            click.echo(msgspec.json.encode(row)) if as_json else screen.print(columns.line(row))
    return None


@click.command()
@common.project_argument
@click.argument("number", metavar="ID", type=common.experiment_id)
@common.json_option
@common.config_option
def show(name: str, number: int, as_json: bool) -> None:
    """Show one experiment: its verdict, samples, cost and diff."""
    from autoresearchd.log import reader
    from autoresearchd.views import show

    row = reader.find(common.logged_name(name), number)
    if as_json:
        return common.print_json(show.as_data(row))
    _print_caveats(row.project)
    return common.print_lines(show.as_lines(row))


@click.command()
@common.project_argument
@click.option("--dismiss", type=int, metavar="N", help="Finding N is no flaw, or one that you accept.")
@common.json_option
@common.config_option
def findings(name: str, dismiss: int | None, as_json: bool) -> None:
    """List what `debug` or `security` has found."""
    from autoresearchd.log.log import Log
    from autoresearchd.views import findings
    from autoresearchd.worker import steering

    log, project = Log(), common.logged_name(name)
    if dismiss is not None:
        steering.dismiss(log, project, dismiss)
    if as_json:
        return common.print_json(findings.as_data(log.past(project).findings))
    _print_caveats(project)
    return common.print_lines(findings.in_full(log.past(project).findings))


@click.command()
@common.project_argument
@common.config_option
def wiki(name: str) -> None:
    """Print the path of a project's wiki of Markdown pages."""
    from autoresearchd.experiment import wiki

    click.echo(wiki.update(common.logged_name(name)) / "index.md")


@click.command()
@common.optional_project_argument
@common.json_option
@common.config_option
def audit(name: str | None, as_json: bool) -> None:
    """Check the log against the saved samples and git."""
    from autoresearchd.views import audit

    config = None
    with suppress(UsageError):  # The log says where each project was.
        config = common.config_in_force()[0]
    result = audit.audit(config, name and common.logged_name(name))
    if as_json:
        common.print_json(result)
    else:
        for finding in result.notes:
            click.echo(printable(f"note: {finding}"))
        click.echo(f"{count(result.experiments, 'experiment')} checked, {count(len(result.problems), 'problem')}.")
    if not result.ok:
        raise Failure("\n".join(map(str, result.problems)) + "\nLook at each with `autoresearchd show PROJECT ID`.")


@click.command()
@click.option("--schema", is_flag=True, help="Print the config's JSON Schema instead, for editors.")
@common.json_option
@common.config_option
def config(schema: bool, as_json: bool) -> None:
    """Print the config with every default filled in."""
    if schema:
        from autoresearchd.config import json_schema

        click.echo(json_schema.text(), nl=False)
    else:
        _print_config(as_json)


def _print_config(as_json: bool) -> None:
    import msgspec
    import yaml

    from autoresearchd.config.load import load
    from autoresearchd.workspace import survey

    resolved = load(common.config_file())
    survey.check_scopes(resolved)
    resolved.budget.daily_usd = resolved.daily_usd
    if as_json:
        common.print_json(resolved)
    else:
        click.echo(
            yaml.safe_dump(msgspec.to_builtins(resolved), sort_keys=False, allow_unicode=True, width=120), nl=False
        )


def _print_caveats(only: str | None) -> None:
    from autoresearchd.log import summary
    from autoresearchd.log.log import Log

    for name, past in Log().history().projects.items():
        if only in (None, name) and (caveat := summary.caveat(past)):
            click.secho(printable(caveat if only else f"{caveat} in {name}"), bold=True)
