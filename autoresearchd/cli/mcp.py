"""The command that serves an interactive agent."""

from importlib.util import find_spec

import click

from autoresearchd.base.errors import Failure
from autoresearchd.cli import common, configs

_NO_SDK = (
    "`mcp` needs version 2 of the MCP SDK, which is an optional extra. In your clone of autoresearchd, "
    "install it again with the extra: `uv tool install --force '.[mcp]'`, or the same with pipx or pip."
)


@click.command()
@common.config_option
def mcp() -> None:
    """Let your own agent run experiments, as an MCP server on stdio."""
    if not _has_sdk():
        raise Failure(_NO_SDK)

    from autoresearchd.mcp import server
    from autoresearchd.mcp.tools import Tools

    server.serve(Tools(common.config_file, common.config_and_error, configs.find_project))


def _has_sdk() -> bool:
    try:
        return find_spec("mcp.server.mcpserver") is not None  # Version 1 lacks this module.
    except ImportError:
        return False


@click.command(hidden=True)
@common.project_argument
@click.option("--idea", "takes_idea", is_flag=True)
@common.config_option
def hold(name: str, takes_idea: bool) -> None:
    """What the MCP server runs for each open experiment."""
    from autoresearchd.config.schema import Config, Project
    from autoresearchd.mcp import holder

    def find_project() -> tuple[Config, Project]:
        config = common.config_in_force()
        return config, configs.find_project(config, name)

    holder.main(common.config_file(), find_project, takes_idea=takes_idea)
