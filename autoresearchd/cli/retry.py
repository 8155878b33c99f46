"""`retry`: judging saved patches again."""

from typing import TYPE_CHECKING

import click

from autoresearchd.base import signals
from autoresearchd.base.errors import Failure
from autoresearchd.base.text import headline, printable
from autoresearchd.cli import common, configs, json_output

if TYPE_CHECKING:
    from autoresearchd.config.schema import Project
    from autoresearchd.log.rows import Experiment


@click.command()
@common.project_argument
@click.argument("numbers", metavar="[ID]...", nargs=-1, type=common.experiment_id)
@common.json_option
@common.config_option
def retry(name: str, numbers: tuple[int, ...], as_json: bool) -> None:
    """Judge saved patches again, with no author.

    With no ID, it takes the undecided ones, best first. Each is a new experiment on today's branch.
    """
    from autoresearchd.log.log import Log
    from autoresearchd.log.progress import Progress
    from autoresearchd.log.project_log import ProjectLog
    from autoresearchd.review.retries import Retrier
    from autoresearchd.views.panes.worker import Display
    from autoresearchd.workspace.workspace import Workspace

    config = common.config_in_force()
    project = configs.find_project(config, name)
    log = ProjectLog(Log(), project.name)
    signals.raise_on_end()
    with Display(stderr=as_json).showing() as display:
        workspace = Workspace(config, common.config_file(), project, log.past.time_factor)
        retried = Retrier(config, workspace, log, Progress(project.name, display)).retry(list(numbers))

    if as_json:
        json_output.show(retried.experiments)
    else:
        for row in retried.experiments:
            click.echo(printable(_outcome(row)))
    if retried.left_to_worker:
        click.echo(_noted(project, retried.left_to_worker), err=as_json)
    if retried.failures:
        raise Failure("\n".join(dict.fromkeys(retried.failures)))


def _outcome(row: "Experiment") -> str:
    from autoresearchd.log import wording

    grounds = wording.grounds(row) or headline(row.detail)
    return f"#{row.id}, the retry of #{row.revisits}, is {row.status} ({row.reason}): {grounds}"


def _noted(project: "Project", numbers: list[int]) -> str:
    from autoresearchd.log import wording

    see = wording.command("log", project)
    return f"Noted. The worker of {project.name} will retry {wording.ids(numbers)} as soon as it can. See `{see}`."
