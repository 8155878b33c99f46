"""The MCP server, which offers the tools of `tools.py` on stdio."""

import asyncio
import inspect
import signal
from functools import wraps
from importlib.metadata import version

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from autoresearchd.base.errors import Failure
from autoresearchd.base.text import printable
from autoresearchd.mcp.tools import Result, Tool, Tools

_INSTRUCTIONS = (
    "Try one change at a time on a project: init_experiment, edit in the worktree that it returns, run_experiment if "
    "you want advice, then log_experiment. The server measures, decides and merges. `project` may be left out if "
    "there is only one, or the working folder is in one."
)


def serve(tools: Tools) -> None:
    """Answer the client until it goes away."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # A signal may simply kill the server: each holder tidies up itself.
    server = MCPServer(
        "autoresearchd", instructions=_INSTRUCTIONS, version=version("autoresearchd"), log_level="WARNING"
    )
    for tool in tools.offered():
        server.add_tool(_with_readable_errors(tool), description=inspect.getdoc(tool))
    asyncio.run(_run(server, tools))


async def _run(server: MCPServer, tools: Tools) -> None:
    try:
        await server.run_stdio_async()
    finally:
        closings = [remote.close() for remote in tools.remotes.values()]
        await asyncio.gather(*closings)


def _with_readable_errors(tool: Tool) -> Tool:
    """Turn a tool's failures into the SDK's own exception, since it withholds the text of any other."""

    @wraps(tool)
    async def call(**arguments: object) -> Result:
        try:
            return await tool(**arguments)
        except Failure as failure:
            raise ToolError(printable(str(failure))) from None
        except (OSError, ValueError) as error:
            raise ToolError(printable(f"{error}. Check the path, its rights and the free space.")) from None

    return call
