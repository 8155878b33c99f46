"""The command that serves an interactive agent."""

from importlib.util import find_spec

import click

from autoresearchd.base.errors import Failure
from autoresearchd.cli import common


@click.command()
@common.config_option
def mcp() -> None:
    """Let your own agent run experiments, as an MCP server on stdio."""
    _require_sdk()
    from autoresearchd.mcp import server

    server.serve(server.Tools(common.config_file, common.config_in_force, common.find_project))


@click.command(hidden=True)
@common.project_argument
@click.option("--idea", "takes_idea", is_flag=True)
@common.config_option
def hold(name: str, takes_idea: bool) -> None:
    """What the MCP server runs for each open experiment."""
    from autoresearchd.config.schema import Config, Project
    from autoresearchd.mcp import holder

    def find_project() -> tuple[Config, Project]:
        config = common.config_in_force()[0]
        return config, common.find_project(config, name)

    holder.main(common.config_file(), find_project, takes_idea=takes_idea)


def _require_sdk() -> None:
    try:
        is_there = find_spec("mcp.server.mcpserver") is not None  # Version 1 lacks this module.
    except ImportError:
        is_there = False
    if not is_there:
        raise Failure(
            "`mcp` needs version 2 of the MCP SDK, which is an optional extra. In your clone of autoresearchd, "
            "install it again with the extra: `uv tool install --force '.[mcp]'`, or the same with pipx or pip."
        )


COMMANDS: list[click.Command] = [mcp, hold]
