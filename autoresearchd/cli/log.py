"""`log`: listing the experiments."""

import itertools
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING

import click

from autoresearchd.cli import common, json_output

if TYPE_CHECKING:
    from autoresearchd.log.rows import Experiment


def _moment(typed: str) -> datetime:
    from autoresearchd.views.filters import moment

    return moment(typed)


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
    from autoresearchd.log import reader
    from autoresearchd.views import filters
    from autoresearchd.views.follow import updates

    only = common.optional_logged_name(name)
    cursor = reader.Cursor()
    logged = reader.experiments(cursor, only)
    is_wanted = filters.matcher(outcomes, since, logged)
    wanted = [row for row in logged if is_wanted(row)]
    if last:
        wanted = wanted[-last:]
    if damage := cursor.damage():
        click.echo(damage, err=True)

    if follow:
        coming = filter(is_wanted, updates(cursor, only))
        if as_json:
            _print_json_lines(wanted, coming)
        else:
            _print_table(only, wanted, coming)
    elif as_json:
        json_output.show(wanted)
    elif wanted:
        _print_table(only, wanted)
    elif logged:
        click.echo("No experiment matches.")
    else:
        click.echo("No experiments yet.")


def _print_json_lines(known: "list[Experiment]", coming: "Iterable[Experiment]") -> None:
    import msgspec

    with suppress(KeyboardInterrupt):
        for row in itertools.chain(known, coming):
            click.echo(msgspec.json.encode(row))


def _print_table(only: str | None, known: "list[Experiment]", coming: "Iterable[Experiment]" = ()) -> None:
    from autoresearchd.views import style
    from autoresearchd.views.lines import Columns

    common.print_caveats(only)
    screen = style.console()
    columns = Columns(screen, known)
    with suppress(KeyboardInterrupt):
        for row in itertools.chain(known, coming):
            screen.print(columns.line(row))
