"""The command that serves an interactive agent."""

import click

COMMANDS: list[click.Command] = []
