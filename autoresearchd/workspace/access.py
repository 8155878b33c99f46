"""What a process may read, write and see of the environment.

Every such rule is decided here. Each sandbox only translates an `Access`: ours in `sandbox/`, and the agents'
own sandboxes in their `confinement.py`.
"""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from autoresearchd.base import environment, paths, system
from autoresearchd.config import acp_homes, codex_home
from autoresearchd.config.kinds import AgentKind
from autoresearchd.config.schema import Project
from autoresearchd.workspace.worktrees import Worktree

# The files that can hold a login or a key, as glob patterns.
_CLAUDE_JSON = (".claude.json", ".claude.json.backup*", ".claude.json.corrupted*")
_CLAUDE_SECRETS = (*_CLAUDE_JSON, ".credentials.json", "settings.json", "settings.local.json", "backups")
_CLAUDE_SESSIONS = ("projects", "history.jsonl", "file-history", "paste-cache")
_CODEX_SECRETS = ("auth.json", ".credentials.json", ".env", "config.toml", "sessions", "shell_snapshots")

# These run wholly inside our sandbox. The others only put their commands into one of their own.
_WHOLLY_INSIDE = (AgentKind.COMMAND, AgentKind.ACP)


class Actor(StrEnum):
    """On whose behalf a process runs."""

    AGENT = "agent"
    MEASURE = "measure"


@dataclass(frozen=True)
class Process:
    """A process that is about to start in a worktree."""

    actor: Actor
    agent: AgentKind | None = None  # None for a project's commands, which includes `setup` in an agent's worktree.
    read_only: bool = False  # Its role is to read the worktree, and not to change it.
    wiki: Path | None = None  # If it is told to read the wiki.
    probe_dir: Path | None = None  # If it is told to write a probe.


@dataclass(frozen=True)
class Access:
    """The reach of one process. What is not named here, it can read and not write.

    A rule for a folder holds for all in it that has no rule of its own. The paths in `own`, `granted`, `read_only` and
    `hidden` have their links resolved, and need not exist.
    """

    own: list[Path]  # Writable, and made by us for this process.
    granted: list[Path]  # Writable, because the project's `writable` says so.
    temp: Path  # An empty folder for temporary files.
    read_only: list[Path]
    hidden: list[Path]  # Neither readable nor writable, even if `read_only` has the same path.
    inputs: list[Path]  # What it is expected to read beyond the worktree's files, for a sandbox that must be told.
    hidden_variables: frozenset[str]


def decide(process: Process, project: Project, worktree: Worktree, private: list[Path]) -> Access:
    """Work out what a process may reach. `private` holds the project's own paths that no process may read."""
    granted = _real(Path(path) for path in project.writable)
    linked = _real(worktree.repository.folder / path for path in project.link)
    own = _real([cache_of(project, process.actor)])
    read_only = _real(_read_only(process, project, worktree, linked, granted))

    if process.read_only:
        read_only += _real([worktree.root])
    else:
        own += _real([worktree.root])
    if process.probe_dir:
        own += _real([process.probe_dir])
    if process.agent == AgentKind.ACP:  # A renewed token has to be saved, as the old one may be void.
        own += _real([worktree.agent_state, *acp_homes.logins()])

    # An agent inside the sandbox needs somewhere to keep its own state, in every role.
    if not process.read_only or process.agent in _WHOLLY_INSIDE:
        own += _real([worktree.private_git_dir])
    else:
        granted = []

    shown = own + read_only
    hidden = _real(private + _logins(process.agent, shown))
    if project.agent.kind == AgentKind.ACP and process.agent is None:
        hidden += _real(acp_homes.folders())
    if project.is_claude_config and process.agent != AgentKind.COMMAND:  # It is to see excerpts, and no more.
        hidden += _real(_matching(_claude_folders(), _CLAUDE_SESSIONS))
    if process.agent and not process.wiki:  # It holds the authors' accounts, which must sway no critic.
        hidden += _real([paths.wiki_dir(project.name)])
    return Access(
        own=own,
        granted=[path for path in granted if not _is_inside(path, hidden + read_only)],
        temp=worktree.temp,
        read_only=read_only,
        hidden=_without_redundant(hidden, shown),
        inputs=_inputs(process, project, worktree, linked),
        hidden_variables=_key_variables(process.agent),
    )


def cache_of(project: Project, actor: Actor) -> Path:
    """Make an actor's cache. Agents and measurements each have their own, so that an agent cannot plant a result."""
    folder = paths.cache_dir(project.name) / actor
    folder.mkdir(parents=True, exist_ok=True)
    return folder.resolve()


def claude_secrets() -> list[Path]:
    """List the files in which Claude Code may keep a login or a key."""
    return _matching([Path.home()], _CLAUDE_JSON) + _matching(_claude_folders(), _CLAUDE_SECRETS)


def _read_only(
    process: Process, project: Project, worktree: Worktree, linked: list[Path], granted: list[Path]
) -> list[Path]:
    """List what stays readable inside a hidden folder, and unwritable inside a granted one."""
    git_dir = worktree.repository.common_dir
    if process.actor == Actor.AGENT:
        return [git_dir, *linked, cache_of(project, Actor.MEASURE), paths.wiki_dir(project.name)]
    not_granted = [path for path in linked if not _is_inside(path, granted)]
    return [git_dir, *not_granted]


def _inputs(process: Process, project: Project, worktree: Worktree, linked: list[Path]) -> list[Path]:
    """List both ends of each link, and the wiki if the process is told of it."""
    inputs = [worktree.folder / path for path in project.link]
    inputs += linked
    if process.wiki:
        inputs += _real([process.wiki])
    return inputs


def _logins(agent: AgentKind | None, shown: list[Path]) -> list[Path]:
    """List the files and folders of the agent programs that a process may not read."""
    if agent == AgentKind.COMMAND:
        return []  # It may be a program that needs its own login, such as a script around either of the two.

    # These are named even where their whole folder is hidden, as each may be a link to a file elsewhere.
    files = claude_secrets()
    files += _matching(_codex_folders(), _CODEX_SECRETS)
    if agent != AgentKind.ACP:
        files += acp_homes.logins()
    if system.THIS.keychains:
        files.append(Path(system.THIS.keychains).expanduser())
    return files + _folders_to_hide(agent, shown)


def _folders_to_hide(agent: AgentKind | None, shown: list[Path]) -> list[Path]:
    """Choose the programs' folders that can be hidden whole, with the conversations and all else that they hold."""
    # An agent's own folder has to stay readable, because its shell starts from files there.
    folders = []
    if agent != AgentKind.CLAUDE:
        folders += _real(_claude_folders())
    if agent != AgentKind.CODEX:
        folders += _real(_codex_folders())
    if agent is None:
        return folders
    # Unlike ours, the agents' sandboxes cannot show a path inside a hidden folder, and a project may lie in one.
    return [folder for folder in folders if not _holds_any(folder, shown)]


def _claude_folders() -> list[Path]:
    """List the folder in use and the usual one, which can still hold a login after a variable has moved it."""
    return [paths.claude_dir(), Path.home() / ".claude"]


def _codex_folders() -> list[Path]:
    return [codex_home.folder(), Path.home() / ".codex"]


def _key_variables(agent: AgentKind | None) -> frozenset[str]:
    """Name the variables that a process may not see. Claude Code and Codex get them, but what they run does not."""
    if agent in _WHOLLY_INSIDE:
        return frozenset()  # It may need any of them.
    names = frozenset(environment.KEYS)
    if agent == AgentKind.CODEX:
        names |= codex_home.key_variables()  # It may have been given a new provider since our config was read.
    return names


def _matching(folders: list[Path], patterns: Iterable[str]) -> list[Path]:
    """Expand patterns in each folder. A plain name counts even if it is missing, as it may appear during a run."""
    found: list[Path] = []
    for folder in folders:
        for pattern in patterns:
            if "*" in pattern:
                found += folder.glob(pattern)
            else:
                found.append(folder / pattern)
    return found


def _without_redundant(hidden: list[Path], shown: list[Path]) -> list[Path]:
    """Drop the paths that a folder above them hides already, as a sandbox may be unable to mount anything in there."""
    hidden_set = set(hidden)  # Study data can run to thousands of paths.

    def is_hidden_from_above(path: Path) -> bool:
        for folder in path.parents:
            if folder in hidden_set:
                return True
            if folder in shown:
                return False
        return False

    return [path for path in hidden if not is_hidden_from_above(path)]


def _is_inside(path: Path, folders: list[Path]) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)


def _holds_any(folder: Path, inner: list[Path]) -> bool:
    return any(path.is_relative_to(folder) for path in inner)


def _real(named: Iterable[Path]) -> list[Path]:
    """Resolve links, and drop repeats."""
    resolved = [Path(os.path.realpath(path)) for path in named]
    return list(dict.fromkeys(resolved))
