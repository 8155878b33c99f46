"""The MCP tools. Their docstrings are what the client's model reads."""

import asyncio
import inspect
import itertools
import signal
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import wraps
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from autoresearchd.base import locks, paths
from autoresearchd.base.errors import Failure
from autoresearchd.base.text import listing, printable
from autoresearchd.config.schema import Config, Project
from autoresearchd.log import rows
from autoresearchd.log.log import Log
from autoresearchd.mcp.messages import Request, Step
from autoresearchd.mcp.remote import OnProgress, Remote
from autoresearchd.views.report import page
from autoresearchd.views.status import status

_INSTRUCTIONS = (
    "Try one change at a time on a project: init_experiment, edit in the worktree that it returns, run_experiment if "
    "you want advice, then log_experiment. The server measures, decides and merges. `project` may be left out if "
    "there is only one, or the working folder is in one."
)

Result = dict[str, Any]
Tool = Callable[..., Awaitable[Result]]


@dataclass
class Tools:
    """The config is looked up for each call, since a client keeps its server for hours."""

    config_file: Callable[[], Path]
    config: Callable[[], tuple[Config, str | None]]
    find_project: Callable[[Config, str], Project]
    remotes: dict[str, Remote] = field(default_factory=dict)

    async def init_experiment(self, context: Context, project: str | None = None, own_idea: bool = False) -> Result:
        """Open an experiment. Returns a fresh `worktree` to edit, and a `prompt` with the goal, limits and history.

        The prompt assigns the next queued idea, which then gets the verdict. Set `own_idea` to try something else.
        `unfinished` names the saved edits of the last experiment, if it ended with no verdict.
        """
        name = self._project(project).name
        remote = self.remotes.setdefault(name, Remote(name))
        return await remote.open(self.config_file(), _progress(context), takes_idea=not own_idea)

    async def run_experiment(self, context: Context, project: str | None = None) -> Result:
        """Check and measure the worktree's edits against the base. The experiment stays open.

        This is advice: nothing is logged, the steps in `not_run` are left out, and log_experiment measures afresh.
        """
        return await self._remote(project).ask(Request(Step.PREVIEW), _progress(context))

    async def log_experiment(
        self,
        context: Context,
        description: str,
        project: str | None = None,
        hypothesis: str = "",
        learned: str = "",
        next: str = "",
        revisits: int | None = None,
    ) -> Result:
        """Submit the worktree's edits for the verdict. A winner is merged or held; the worktree is removed either way.

        `description` is the commit's subject. `learned` goes into later prompts, `next` is queued as an idea, and
        `revisits` is the id of a failed experiment that this tries again. None of them affects the verdict.
        The result's `edits` is a patch of all that you changed, with what the verdict left out, such as new tests.
        """
        words = {"description": description, "hypothesis": hypothesis, "learned": learned, "next": next}
        return await self._remote(project).ask(
            Request(Step.SUBMIT, {**words, "revisits": revisits}), _progress(context)
        )

    async def abandon_experiment(self, context: Context, project: str | None = None, description: str = "") -> Result:
        """Give up the open experiment with no verdict. Its edits are saved as a patch, and its worktree is removed."""
        return await self._remote(project).ask(Request(Step.GIVE_UP, {"description": description}), _progress(context))

    async def clear_experiments(self, project: str | None = None) -> Result:
        """Begin a new segment: the baseline is measured again, and prompts tell of no earlier failure.

        No row is deleted, and no merge is undone.
        """
        name, log = self._project(project).name, Log()
        with log.exclusive() as history:  # Not in a thread: appending holds signals back, as only the main one can.
            if history.of(name).open and locks.is_held(locks.of_project(name)):
                raise Failure(f"{name} has an experiment under way. Let it end, or end it, and then clear.")
            log.append(rows.Clear(project=name))
        return {"project": name, "detail": "The next experiment begins a new segment. The log keeps every row."}

    async def export_dashboard(self, project: str | None = None, path: str | None = None) -> Result:
        """Write the report as one HTML page, and return its `path`. Without `project` it covers them all.

        `path` defaults to the state folder. A file that is not such a report is never overwritten.
        """
        config = self.config()[0]
        name = self.find_project(config, project).name if project else None
        file = paths.typed(path) if path else _default_report(name)
        await asyncio.to_thread(page.write, config, name, file)
        return {"path": printable(str(file))}

    async def status(self) -> Result:
        """What each project is doing and has won, today's budget, and whether the daemon runs."""
        return await asyncio.to_thread(_status, *self.config())

    def _project(self, name: str | None) -> Project:
        config = self.config()[0]
        if name:
            return self.find_project(config, name)
        if project := config.projects[0] if len(config.projects) == 1 else _around(Path.cwd(), config.projects):
            return project
        if not config.projects:
            raise Failure("The config has no project. Add one with `autoresearchd init`.")
        raise Failure(f"Give `project`, one of: {listing([each.name for each in config.projects], 20)}.")

    def _remote(self, name: str | None) -> Remote:
        """An open experiment can be ended whatever has become of the config."""
        opened = [each for each, remote in self.remotes.items() if remote.is_open]
        if not name and len(opened) == 1:
            return self.remotes[opened[0]]
        name = name if name and name in opened else self._project(name).name
        return self.remotes.get(name) or Remote(name)


def serve(tools: Tools) -> None:
    """Until the client goes away. A signal may simply kill the server, since each holder tidies up by itself."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    server = MCPServer(
        "autoresearchd", instructions=_INSTRUCTIONS, version=version("autoresearchd"), log_level="WARNING"
    )
    offered: list[Tool] = [
        tools.init_experiment,
        tools.run_experiment,
        tools.log_experiment,
        tools.abandon_experiment,
        tools.clear_experiments,
        tools.export_dashboard,
        tools.status,
    ]
    for tool in offered:
        server.add_tool(_explaining(tool), description=inspect.getdoc(tool))
    asyncio.run(_run(server, tools))


async def _run(server: MCPServer, tools: Tools) -> None:
    try:
        await server.run_stdio_async()
    finally:
        await asyncio.gather(*(remote.close() for remote in tools.remotes.values()))


def _explaining(tool: Tool) -> Tool:
    """The SDK withholds the text of any exception but its own."""

    @wraps(tool)
    async def call(**arguments: object) -> Result:
        try:
            return await tool(**arguments)
        except Failure as failure:
            raise ToolError(printable(str(failure))) from None
        except (OSError, ValueError) as error:
            raise ToolError(printable(f"{error}. Check the path, its rights and the free space.")) from None

    return call


def _progress(context: Context) -> OnProgress:
    steps = itertools.count(1)
    return lambda text: context.report_progress(next(steps), message=text)


def _status(config: Config, config_error: str | None) -> Result:
    now = status.gather(config, Log(), config_error)
    status.count_unpushed(config, now)
    return dict(msgspec.to_builtins(now))


def _around(folder: Path, projects: list[Project]) -> Project | None:
    """The innermost project that holds `folder`, unless two share that place."""
    for place in (folder.resolve(), *folder.resolve().parents):
        if found := [each for each in projects if Path(each.path).resolve() == place]:
            return found[0] if len(found) == 1 else None
    return None


def _default_report(name: str | None) -> Path:
    return paths.ensure(paths.state_dir() / "reports") / (f"report-{name}.html" if name else "report.html")
