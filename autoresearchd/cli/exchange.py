"""Commands that exchange results with other tools."""

import click

COMMANDS: list[click.Command] = []
