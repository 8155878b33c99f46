"""Commands that steer a loop, whether or not it is running."""

import click

from autoresearchd.cli import common

_CHOICES = ("more-time", "narrow", "skip", "continue")


@click.command()
@common.project_argument
@click.argument("words", metavar="[TEXT]", nargs=-1)
@click.option("--clear", is_flag=True, help="Remove all earlier steering.")
@common.json_option
@common.config_option
def steer(name: str, words: tuple[str, ...], clear: bool, as_json: bool) -> None:
    """Tell every later agent something, until you clear it.

    With no text, show the steering that is in force.
    """
    from autoresearchd.log.log import Log
    from autoresearchd.worker import steering

    log, project = Log(), common.find_project(common.config_in_force()[0], name)
    in_force = steering.steer(log, project, " ".join(words) if words else None, clear=clear)
    if as_json:
        common.print_json(in_force)
    elif in_force:
        click.echo(f"Each prompt of {project.name} has this.{steering.rest_note(log, project)}")
        click.echo("\n".join(f"- {line}" for line in in_force))
    else:
        click.echo(f"{project.name} has no steering.")


@click.command()
@common.project_argument
@click.argument("words", metavar="[TEXT]", nargs=-1)
@click.option("--park", type=int, metavar="N", help="Keep idea N from being tried, until you free it.")
@click.option("--free", type=int, metavar="N", help="Queue idea N again.")
@click.option("--drop", type=int, metavar="N", help="Reject idea N.")
@common.json_option
@common.config_option
def idea(name: str, words: tuple[str, ...], as_json: bool, **numbers: int | None) -> None:
    """Add an idea, to be tried before the agents' own.

    With no text, list the ideas.
    """
    from autoresearchd.log.log import Log
    from autoresearchd.views import ideas
    from autoresearchd.worker import backlog

    changes = [(action, number) for action, number in numbers.items() if number is not None]
    if len(changes) + bool(words) > 1:
        raise click.UsageError("Give only one of TEXT, --park, --free and --drop.")
    log, project, said = Log(), common.find_project(common.config_in_force()[0], name), ""
    if words or changes:
        said = backlog.add(log, project, " ".join(words)) if words else backlog.change(log, project, *changes[0])
    listed = ideas.in_order(log.past(project.name).ideas)
    if as_json:
        common.print_json(listed)
    else:
        click.echo(said) if said else common.print_lines(ideas.as_lines(project, listed))


def _complete_choice(context: click.Context, _parameter: click.Parameter, typed: str) -> list[str]:
    is_past_choice = context.params.get("words") or context.params.get("question") is not None
    return [] if is_past_choice else [choice for choice in _CHOICES if choice.startswith(typed)]


@click.command()
@common.project_argument
@click.argument(
    "words", metavar="CHOICE [DIR] | --question N TEXT", nargs=-1, required=True, shell_complete=_complete_choice
)
@click.option("--question", type=common.experiment_id, metavar="N", help="Reply to an agent's question instead.")
@common.config_option
def answer(name: str, words: tuple[str, ...], question: int | None) -> None:
    """Answer a stuck project, or an agent's question.

    The choices are more-time, narrow DIR, skip and continue.
    """
    from autoresearchd.log.log import Log
    from autoresearchd.worker import steering

    if question is None and (words[0].lower() not in _CHOICES or len(words) > 2):
        raise click.UsageError(
            "Choose more-time, narrow DIR, skip or continue. For an agent's question, add --question N."
        )
    project = common.find_project(common.config_in_force()[0], name)
    if question is None:
        click.echo(steering.answer(Log(), project, words[0].lower(), *words[1:]))
    else:
        click.echo(steering.reply(Log(), project, question, " ".join(words)))


@click.command()
@common.project_argument
@common.config_option
def pause(name: str) -> None:
    """Start no more experiments in a project."""
    from autoresearchd.log.log import Log
    from autoresearchd.worker import steering

    click.echo(steering.pause(Log(), common.find_project(common.config_in_force()[0], name)))


@click.command()
@common.project_argument
@click.option("--reset", is_flag=True, help="Also undo earlier `more-time` and `narrow` answers.")
@common.config_option
def resume(name: str, reset: bool) -> None:
    """Let a paused, blocked or finished project go on."""
    from autoresearchd.log.log import Log
    from autoresearchd.worker import steering

    click.echo(steering.resume(Log(), common.find_project(common.config_in_force()[0], name), reset=reset))


def _review_command(action: str, summary: str) -> click.Command:
    @click.command(action, help=summary)
    @common.project_argument
    @click.argument("number", metavar="ID", type=common.experiment_id)
    @common.config_option
    def command(name: str, number: int) -> None:
        from autoresearchd.base import signals
        from autoresearchd.log.log import Log
        from autoresearchd.log.progress import Progress
        from autoresearchd.log.project_log import ProjectLog
        from autoresearchd.log.words import Action
        from autoresearchd.review import requests
        from autoresearchd.views.panes.worker import Display
        from autoresearchd.workspace.workspace import Workspace

        config = common.config_in_force()[0]
        project = common.find_project(config, name)
        signals.raise_on_end()
        with Display().showing() as display:
            log = ProjectLog(Log(), project.name)
            workspace = Workspace(config, common.config_file(), project, log.past.time_factor)
            said = requests.ask_for(Action(action), number, workspace, log, Progress(project.name, display))
        click.echo(said)

    return command


accept = _review_command("accept", "Land a held winner, and those beneath it.")
reject = _review_command("reject", "Drop a held winner. Those above it are judged again.")
revert = _review_command("revert", "Undo a merged experiment with a new commit.")
