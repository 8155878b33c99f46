"""Commands that steer a loop, whether or not it is running."""

import click

from autoresearchd.cli import common


@click.command()
@common.project_argument
@click.argument("choice", type=click.Choice(["more-time", "narrow", "skip", "continue"], case_sensitive=False))
@click.argument("folder", metavar="[DIR]", required=False)
@common.config_option
def answer(name: str, choice: str, folder: str | None) -> None:
    """Answer a stuck project: more-time, narrow DIR, skip or continue."""
    from autoresearchd.ledger.log import Ledger
    from autoresearchd.loop import steering

    click.echo(steering.answer(Ledger(), common.find_project(common.config_in_force()[0], name), choice, folder))


@click.command()
@common.project_argument
@common.config_option
def pause(name: str) -> None:
    """Start no more experiments in a project."""
    from autoresearchd.ledger.log import Ledger
    from autoresearchd.loop import steering

    click.echo(steering.pause(Ledger(), common.find_project(common.config_in_force()[0], name)))


@click.command()
@common.project_argument
@click.option("--reset", is_flag=True, help="Also undo earlier `more-time` and `narrow` answers.")
@common.config_option
def resume(name: str, reset: bool) -> None:
    """Let a paused, blocked or finished project go on."""
    from autoresearchd.ledger.log import Ledger
    from autoresearchd.loop import steering

    click.echo(steering.resume(Ledger(), common.find_project(common.config_in_force()[0], name), reset=reset))


def _review_command(action: str, summary: str) -> click.Command:
    @click.command(action, help=summary)
    @common.project_argument
    @click.argument("number", metavar="ID", type=common.experiment_id)
    @common.config_option
    def command(name: str, number: int) -> None:
        from autoresearchd.ledger.log import Ledger
        from autoresearchd.loop import review
        from autoresearchd.loop.job import Job
        from autoresearchd.loop.progress import Progress
        from autoresearchd.state import signals
        from autoresearchd.views.worker import Display

        config = common.config_in_force()[0]
        project = common.find_project(config, name)
        signals.raise_on_end()
        with Display().showing() as display:
            job = Job(config, common.config_file(), project, Ledger(), Progress(project.name, display))
            said = review.ask_for(job, action, number)
        click.echo(said)

    return command


accept = _review_command("accept", "Land a held winner, and those beneath it.")
reject = _review_command("reject", "Drop a held winner. Those above it are judged again.")
revert = _review_command("revert", "Undo a merged experiment with a new commit.")
