"""Commands that show what is going on, and what came of it."""

import click

from autoresearchd.base.errors import Failure
from autoresearchd.base.text import count, printable
from autoresearchd.cli import common, json_output


@click.command()
@common.optional_project_argument
@common.json_option
@common.config_option
def status(name: str | None, as_json: bool) -> None:
    """Show what is going on, what was won, and what needs you."""
    from autoresearchd.cli.status import show

    show(common.named_config(), name, as_json=as_json)


@click.command()
@common.project_argument
@common.experiment_argument
@common.json_option
@common.config_option
def show(name: str, number: int, as_json: bool) -> None:
    """Show one experiment: its verdict, samples, cost and diff."""
    from autoresearchd.log import reader
    from autoresearchd.views import show

    row = reader.find(common.logged_name(name), number)
    if as_json:
        json_output.show(show.as_data(row))
    else:
        common.print_caveats(row.project)
        common.print_lines(show.as_lines(row))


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

    name = common.logged_name(name)
    log = Log()
    if dismiss is not None:
        steering.dismiss(log, name, dismiss)
    found = log.past(name).findings
    if as_json:
        json_output.show(findings.as_data(found))
    else:
        common.print_caveats(name)
        common.print_lines(findings.in_full(found))


@click.command()
@common.project_argument
@common.config_option
def wiki(name: str) -> None:
    """Print the path of a project's wiki of Markdown pages."""
    from autoresearchd.experiment import wiki

    folder = wiki.update(common.logged_name(name))
    click.echo(bytes(folder / "index.md"))


@click.command()
@common.optional_project_argument
@common.json_option
@common.config_option
def audit(name: str | None, as_json: bool) -> None:
    """Check the log against the saved samples and git."""
    from autoresearchd.views import audit

    config = common.config_if_usable()  # Without one, the log says where each project was.
    result = audit.audit(config, common.optional_logged_name(name))
    if as_json:
        json_output.show(result)
    else:
        for note in result.notes:
            click.echo(printable(f"note: {note}"))
        click.echo(f"{count(result.experiments, 'experiment')} checked, {count(len(result.problems), 'problem')}.")
    if not result.ok:
        problems = "\n".join(str(problem) for problem in result.problems)
        raise Failure(f"{problems}\nLook at each with `autoresearchd show PROJECT ID`.")
