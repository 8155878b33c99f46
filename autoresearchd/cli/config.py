"""`config`: printing the config as the program understands it."""

from typing import TYPE_CHECKING

import click

from autoresearchd.cli import common, json_output

if TYPE_CHECKING:
    from autoresearchd.config.schema import Config

_YAML_WIDTH = 120


@click.command()
@click.option("--schema", is_flag=True, help="Print the config's JSON Schema instead, for editors.")
@common.json_option
@common.config_option
def config(schema: bool, as_json: bool) -> None:
    """Print the config with every default filled in."""
    if schema:
        _print_schema()
    elif as_json:
        json_output.show(_resolved())
    else:
        _print_yaml(_resolved())


def _print_schema() -> None:
    from autoresearchd.config import json_schema

    click.echo(json_schema.text(), nl=False)


def _resolved() -> "Config":
    from autoresearchd.config import scrutiny
    from autoresearchd.config.load import load
    from autoresearchd.log.log import Log
    from autoresearchd.workspace.scope import survey

    resolved = load(common.config_file())
    survey.check_scopes(resolved)
    resolved.budget.daily_usd = resolved.daily_usd
    log = Log()
    for project in resolved.projects:
        project.critic = scrutiny.of(project, log.past(project.name).segment.unit).has_critic
        project.rounds = project.most_rounds(is_slow=project.metric.slow is True)
    return resolved


def _print_yaml(resolved: "Config") -> None:
    import msgspec
    import yaml

    text = yaml.safe_dump(msgspec.to_builtins(resolved), sort_keys=False, allow_unicode=True, width=_YAML_WIDTH)
    click.echo(text.encode(), nl=False)  # YAML is UTF-8, whatever the locale.
