"""Commands that tie the daemon to Claude Code and systemd."""

import click

COMMANDS: list[click.Command] = []
