"""`workload`: having an agent write a project's benchmark."""

import click

from autoresearchd.base import signals
from autoresearchd.cli import common, configs


@click.command()
@common.project_argument
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@click.option("--yes", "assume_yes", is_flag=True, help="Make it the metric without asking.")
@common.config_option
def workload(name: str, words: tuple[str, ...], assume_yes: bool) -> None:
    """Have an agent write a benchmark, and offer it as the metric."""
    from autoresearchd.config.load import load
    from autoresearchd.setup.workload import offer

    wish = " ".join(words).strip()
    if not wish:
        raise click.UsageError("Say what should be measured.")
    signals.raise_on_end()
    file = common.config_file()
    config = load(file)
    project = configs.find_project(config, name)
    command = offer.offer(config, file, project, wish, common.show_phase)
    offer.adopt(file, project, command, assume_yes=assume_yes)
