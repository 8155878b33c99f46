"""`friction`: what went wrong repeatedly in the user's Claude Code sessions."""

import click

from autoresearchd.cli import common


@click.command()
@common.json_option
@common.config_option
def friction(as_json: bool) -> None:
    """List what keeps going wrong in your Claude Code sessions.

    It reads their transcripts on this machine, and asks no model.
    """
    from autoresearchd.friction.survey import survey

    left_out = _left_out()
    common.show_phase("Reading transcripts")
    found = survey(left_out)
    common.show_phase("")
    if as_json:
        common.print_json(found.frictions)
        return

    from autoresearchd.views import friction as view
    from autoresearchd.views import style

    screen = style.console()
    common.print_lines(view.as_lines(found, screen.width if screen.is_terminal else None))


def _left_out() -> list[str]:
    """No config is needed. A broken one is an error, since it may name folders to leave out."""
    if not common.named_config() and not common.config_file().exists():
        return []
    projects = common.config_in_force().projects
    return [folder for project in projects for folder in project.transcripts_except]
