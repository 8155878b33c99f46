"""The MCP tools. Their names, parameters and docstrings are what the client's model reads."""

import asyncio
import itertools
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
from mcp.server.mcpserver import Context

from autoresearchd.base import locks, paths
from autoresearchd.base.errors import Failure
from autoresearchd.base.text import listing, printable
from autoresearchd.config.schema import Config, Project
from autoresearchd.log import rows
from autoresearchd.log.log import Log
from autoresearchd.mcp.messages import Request, Step
from autoresearchd.mcp.remote import OnProgress, Remote
from autoresearchd.views.report import page
from autoresearchd.views.status import inquiry

Result = dict[str, Any]
Tool = Callable[..., Awaitable[Result]]

_MOST_PROJECTS_LISTED = 20


@dataclass
class Tools:
    """The tools, and the experiments that are open through them.

    The config is looked up for each call, since a client keeps its server for hours.
    """

    config_file: Callable[[], Path]
    config_and_error: Callable[[], tuple[Config, str | None]]
    find_project: Callable[[Config, str], Project]
    remotes: dict[str, Remote] = field(default_factory=dict)  # By the project's name.

    def offered(self) -> list[Tool]:
        return [
            self.init_experiment,
            self.run_experiment,
            self.log_experiment,
            self.abandon_experiment,
            self.clear_experiments,
            self.export_dashboard,
            self.status,
        ]

    async def init_experiment(self, context: Context, project: str | None = None, own_idea: bool = False) -> Result:
        """Open an experiment. Returns a fresh `worktree` to edit, and a `prompt` with the goal, limits and history.

        The prompt assigns the next queued idea, which then gets the verdict. Set `own_idea` to try something else.
        `unfinished` names the saved edits of the last experiment, if it ended with no verdict.
        """
        name = self._project(project).name
        remote = self.remotes.setdefault(name, Remote(name))
        return await remote.open(self.config_file(), _progress_to(context), takes_idea=not own_idea)

    async def run_experiment(self, context: Context, project: str | None = None) -> Result:
        """Check and measure the worktree's edits against the base. The experiment stays open.

        This is advice: nothing is logged, the steps in `not_run` are left out, and log_experiment measures afresh.
        """
        request = Request(Step.PREVIEW)
        return await self._remote(project).ask(request, _progress_to(context))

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
        `revisits` is the id of an earlier experiment that this tries again. None of them affects the verdict.
        The result's `edits` is a patch of all that you changed, with what the verdict left out, such as new tests.
        """
        request = Request(
            Step.SUBMIT,
            report={
                "description": description,
                "hypothesis": hypothesis,
                "learned": learned,
                "next": next,
                "revisits": revisits,
            },
        )
        return await self._remote(project).ask(request, _progress_to(context))

    async def abandon_experiment(self, context: Context, project: str | None = None, description: str = "") -> Result:
        """Give up the open experiment with no verdict. Its edits are saved as a patch, and its worktree is removed."""
        request = Request(Step.GIVE_UP, report={"description": description})
        return await self._remote(project).ask(request, _progress_to(context))

    async def clear_experiments(self, project: str | None = None) -> Result:
        """Begin a new segment: the baseline is measured again, and prompts tell of no earlier failure.

        No row is deleted, and no merge is undone.
        """
        name = self._project(project).name
        log = Log()
        with log.exclusive() as history:  # Not in a thread: appending holds signals back, as only the main one can.
            if history.of(name).open and locks.is_held(locks.of_project(name)):
                raise Failure(f"{name} has an experiment under way. Let it end, or end it, and then clear.")
            log.append(rows.Clear(project=name))
        return {"project": name, "detail": "The next experiment begins a new segment. The log keeps every row."}

    async def export_dashboard(self, project: str | None = None, path: str | None = None) -> Result:
        """Write the report as one HTML page, and return its `path`. Without `project` it covers them all.

        `path` defaults to the state folder. A file that is not such a report is never overwritten.
        """
        config = self._config()
        only = None
        if project:
            only = self.find_project(config, project).name
        file = _report_file(path, only)
        await asyncio.to_thread(page.write, config, only, file)
        return {"path": printable(str(file))}

    async def status(self) -> Result:
        """What each project is doing and has won, today's budget, and whether the daemon runs."""
        config, error = self.config_and_error()
        return await asyncio.to_thread(_gather_status, config, error)

    def _config(self) -> Config:
        config, _error = self.config_and_error()
        return config

    def _project(self, name: str | None) -> Project:
        """Find the named project. With no name, it is the only one, or the one that holds the working folder."""
        config = self._config()
        if name:
            return self.find_project(config, name)
        if len(config.projects) == 1:
            return config.projects[0]
        if project := _project_holding(Path.cwd(), config.projects):
            return project
        if not config.projects:
            raise Failure("The config has no project. Add one with `autoresearchd init`.")
        names = [project.name for project in config.projects]
        raise Failure(f"Give `project`, one of: {listing(names, _MOST_PROJECTS_LISTED)}.")

    def _remote(self, name: str | None) -> Remote:
        """Find a project's experiment. Open ones come first, so that they can be ended even if the config is broken."""
        open_names = [each for each, remote in self.remotes.items() if remote.is_open]
        if name and name in open_names:
            return self.remotes[name]
        if not name and len(open_names) == 1:
            return self.remotes[open_names[0]]
        name = self._project(name).name
        return self.remotes.get(name, Remote(name))


def _progress_to(context: Context) -> OnProgress:
    """Make a callback that passes progress on to the client. MCP wants a rising number with each message."""
    steps = itertools.count(1)

    async def report(text: str) -> None:
        await context.report_progress(next(steps), message=text)

    return report


def _gather_status(config: Config, config_error: str | None) -> Result:
    now = inquiry.gather(config, Log(), config_error)
    return dict(msgspec.to_builtins(now))


def _project_holding(folder: Path, projects: list[Project]) -> Project | None:
    """Find the innermost project that holds `folder`. There is none if two projects share that path."""
    folder = folder.resolve()
    for ancestor in (folder, *folder.parents):
        found = [project for project in projects if Path(project.path).resolve() == ancestor]
        if len(found) > 1:
            return None
        if found:
            return found[0]
    return None


def _report_file(path: str | None, project: str | None) -> Path:
    if path:
        return paths.typed(path)
    folder = paths.ensure(paths.state_dir() / "reports")
    if project:
        return folder / f"report-{project}.html"
    return folder / "report.html"
