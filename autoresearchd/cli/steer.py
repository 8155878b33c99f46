"""Commands that steer a loop, whether or not it is running."""

import click

from autoresearchd.cli import common, json_output
from autoresearchd.log.words import Choice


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

    project = common.project_named(name)
    log = Log()
    text = " ".join(words) if words else None
    in_force = steering.steer(log, project, text, clear=clear)
    if as_json:
        json_output.show(in_force)
    elif in_force:
        click.echo(f"Each prompt of {project.name} has this.{steering.unread_note(log, project)}")
        for line in in_force:
            click.echo(f"- {line}")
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
def idea(
    name: str, words: tuple[str, ...], park: int | None, free: int | None, drop: int | None, as_json: bool
) -> None:
    """Add an idea, to be tried before the agents' own.

    With no text, list the ideas.
    """
    from autoresearchd.log.log import Log
    from autoresearchd.views import ideas
    from autoresearchd.worker import backlog
    from autoresearchd.worker.backlog import Change

    numbers = {Change.PARK: park, Change.FREE: free, Change.DROP: drop}
    changes = [(change, number) for change, number in numbers.items() if number is not None]
    if len(changes) > 1 or (changes and words):
        raise click.UsageError("Give only one of TEXT, --park, --free and --drop.")
    project = common.project_named(name)
    log = Log()
    outcome = None
    if words:
        outcome = backlog.add(log, project, " ".join(words))
    elif changes:
        [(change, number)] = changes
        outcome = backlog.change(log, project, change, number)

    listed = ideas.in_order(log.past(project.name).ideas)
    if as_json:
        json_output.show(listed)
    elif outcome:
        click.echo(outcome)
    else:
        common.print_lines(ideas.as_lines(project, listed))


def _complete_choice(context: click.Context, _parameter: click.Parameter, typed: str) -> list[str]:
    has_chosen = bool(context.params.get("words"))
    is_reply = context.params.get("question") is not None
    if has_chosen or is_reply:
        return []
    return [choice.value for choice in Choice if choice.startswith(typed)]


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

    if question is None:
        choice, folder = _read_choice(words)
        outcome = steering.answer(Log(), common.project_named(name), choice, folder)
    else:
        outcome = steering.reply(Log(), common.project_named(name), question, " ".join(words))
    click.echo(outcome)


def _read_choice(words: tuple[str, ...]) -> tuple[Choice, str | None]:
    """Read `CHOICE` or `CHOICE DIR`."""
    choice = Choice(words[0].lower())
    if choice in list(Choice):  # The log's enums also take words that they do not know.
        match words:
            case [_]:
                return choice, None
            case [_, folder]:
                return choice, folder
    raise click.UsageError("Choose more-time, narrow DIR, skip or continue. For an agent's question, add --question N.")


@click.command()
@common.project_argument
@common.config_option
def pause(name: str) -> None:
    """Start no more experiments in a project."""
    from autoresearchd.log.log import Log
    from autoresearchd.worker import steering

    project = common.project_named(name)
    click.echo(steering.pause(Log(), project))


@click.command()
@common.project_argument
@click.option("--reset", is_flag=True, help="Also undo earlier `more-time` and `narrow` answers.")
@common.config_option
def resume(name: str, reset: bool) -> None:
    """Let a paused, blocked or finished project go on."""
    from autoresearchd.log.log import Log
    from autoresearchd.worker import steering

    project = common.project_named(name)
    click.echo(steering.resume(Log(), project, reset=reset))


@click.command()
@common.project_argument
@click.option("--edit", is_flag=True, help="Open them in your editor.")
@common.config_option
def notes(name: str, edit: bool) -> None:
    """Print the notes that a project's agents keep for each other."""
    from autoresearchd.base import paths
    from autoresearchd.base.text import printable
    from autoresearchd.experiment import notes

    project = common.logged_name(name)
    file = notes.file(project)
    if edit:
        paths.ensure(file.parent)
        click.edit(filename=str(file))
        return
    click.echo(printable(notes.read(project)) or "There are no notes yet.")
    click.echo(f"They are kept in {paths.shorten(file)}. `--edit` opens that.", err=True)
