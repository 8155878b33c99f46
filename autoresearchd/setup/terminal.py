"""Talking to the person who runs a set-up command. Without a terminal nothing is asked, so nothing can hang."""

import sys

import click

from autoresearchd.base.text import printable


def is_attended() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def say(text: str = "") -> None:
    click.echo(printable(text))


def confirm(question: str, *, assume_yes: bool, default: bool = True) -> bool:
    """Ask a question of yes or no. Without a terminal the answer is no, unless `assume_yes` is set."""
    if assume_yes:
        return True
    if not is_attended():
        return False
    return click.confirm(printable(question), default=default)
