"""Commands that set up a project and check it."""

import click

COMMANDS: list[click.Command] = []
