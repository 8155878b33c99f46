"""`friction`: what went wrong repeatedly in the user's Claude Code sessions."""

from typing import TYPE_CHECKING

import click

from autoresearchd.cli import common, json_output

if TYPE_CHECKING:
    from autoresearchd.config.schema import Project


@click.command()
@common.json_option
@common.config_option
def friction(as_json: bool) -> None:
    """List what keeps going wrong in your Claude Code sessions.

    It reads their transcripts on this machine, and asks no model.
    """
    from autoresearchd.friction.survey import survey

    projects = _projects()
    common.show_phase("Reading transcripts")
    found = survey([folder for project in projects for folder in project.transcripts_except])
    common.show_phase("")
    if as_json:
        json_output.show(found.frictions)
        return

    from autoresearchd.log.log import Log
    from autoresearchd.views import friction as view
    from autoresearchd.views import style

    name = next((project.name for project in projects if project.learns_from_transcripts), "")
    known = Log().past(name).frictions
    screen = style.console()
    common.print_lines(view.as_lines(found, known, screen.width if screen.is_terminal else None))


def _projects() -> "list[Project]":
    """No config is needed. A broken one is an error, since it may name folders to leave out."""
    if not common.named_config() and not common.config_file().exists():
        return []
    return common.config_in_force().projects
