"""Commands that decide what becomes of winners: landing, dropping or undoing one, and branches for pull requests."""

import click

from autoresearchd.base import signals
from autoresearchd.base.text import printable
from autoresearchd.cli import common, configs, json_output
from autoresearchd.log.words import Action


@click.command()
@common.project_argument
@common.experiment_argument
@common.config_option
def accept(name: str, number: int) -> None:
    """Land a held winner, and those beneath it."""
    _ask_for(Action.ACCEPT, name, number)


@click.command()
@common.project_argument
@common.experiment_argument
@common.config_option
def reject(name: str, number: int) -> None:
    """Drop a held winner, or one whose pull request was closed."""
    _ask_for(Action.REJECT, name, number)


@click.command()
@common.project_argument
@common.experiment_argument
@common.config_option
def revert(name: str, number: int) -> None:
    """Undo a merged experiment with a new commit."""
    _ask_for(Action.REVERT, name, number)


def _ask_for(action: Action, name: str, number: int) -> None:
    from autoresearchd.log.log import Log
    from autoresearchd.log.progress import Progress
    from autoresearchd.log.project_log import ProjectLog
    from autoresearchd.review import requests
    from autoresearchd.views.panes.worker import Display
    from autoresearchd.workspace.workspace import Workspace

    config = common.config_in_force()
    project = configs.find_project(config, name)
    signals.raise_on_end()
    with Display().showing() as display:
        log = ProjectLog(Log(), project.name)
        workspace = Workspace(config, common.config_file(), project, log.past.time_factor)
        outcome = requests.ask_for(action, number, workspace, log, Progress(project.name, display))
    click.echo(outcome)


def _experiment_ids(typed: str) -> set[int]:
    return {common.experiment_id(word.strip()) for word in typed.split(",")}


@click.command()
@common.project_argument
@click.option(
    "--base", metavar="COMMIT", help="Where the branches start. Default: before the first winner that is not pushed."
)
@click.option(
    "--join",
    "joins",
    multiple=True,
    type=_experiment_ids,
    metavar="ID,ID",
    help="Keep these experiments on one branch.",
)
@click.option("--measure/--no-measure", default=True, help="Measure each branch, or only run the checks.")
@common.json_option
@common.config_option
def finalize(name: str, base: str | None, joins: tuple[set[int], ...], measure: bool, as_json: bool) -> None:
    """Split winners into branches, and describe each for a pull request."""
    from autoresearchd.log import summary
    from autoresearchd.log.log import Log
    from autoresearchd.log.progress import Progress
    from autoresearchd.log.project_log import ProjectLog
    from autoresearchd.review.pull_requests.finalize import Finalizer
    from autoresearchd.views.branches import describe, next_steps
    from autoresearchd.views.panes.steps import Steps
    from autoresearchd.workspace.workspace import Workspace

    config = common.config_in_force()
    project = configs.find_project(config, name)
    log = ProjectLog(Log(), project.name)
    signals.raise_on_end()
    with Steps().showing() as steps:
        workspace = Workspace(config, common.config_file(), project)
        finalizer = Finalizer(workspace, log, Progress(project.name, steps))
        branches = finalizer.make_branches(base, list(joins), measure=measure)
    if as_json:
        json_output.show(branches)
    else:
        caveat = summary.caveat(log.past, project)
        common.print_lines(describe(branches, caveat))
        click.echo(printable(next_steps(branches, workspace.repository.root)))
