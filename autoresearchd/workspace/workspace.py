"""Where one project's commands and agents run, and what they may reach from there."""

import os
import shutil
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from enum import StrEnum
from functools import cached_property
from pathlib import Path

from autoresearchd.base import environment, paths
from autoresearchd.base.errors import Blocked
from autoresearchd.base.text import one_line, printable, tail
from autoresearchd.config import codex_home
from autoresearchd.config.schema import Config, Project
from autoresearchd.git.repository import Repository
from autoresearchd.process import child
from autoresearchd.process.output import LineReader
from autoresearchd.workspace import implied, sandbox, study, worktrees
from autoresearchd.workspace.toolchains import settings
from autoresearchd.workspace.worktrees import Worktree

_LINES_SHOWN = 25


class Actor(StrEnum):
    """On whose behalf a process runs."""

    AGENT = "agent"
    MEASURE = "measure"


class CommandFailed(Exception):
    def __init__(self, command: str, result: child.Result) -> None:
        ending = "ran past the time limit" if result.timed_out else f"exited with {result.code}"
        self.summary = f"`{one_line(command, 120)}` {ending}"
        self.command, self.result = command, result
        super().__init__(f"{self.summary}\n{last_lines(result.output)}".rstrip())


def last_lines(output: str) -> str:
    return tail("\n".join(printable(output).strip().split("\n")[-_LINES_SHOWN:]), 2000)


class Workspace:
    def __init__(
        self, config: Config, config_file: Path, project: Project, time_factor: int = 1, *, at_head: bool = False
    ) -> None:
        """With `at_head`, the commit that is checked out stands in for the branch. Nothing can land on that."""
        self.project = project
        self.repository = Repository(project.path)
        self._head = self.repository.head_unless_tip_of(project) if at_head else None
        self.is_detached = self._head is not None
        self.source = "HEAD" if self.is_detached else project.branch or self.repository.default_branch()
        self.branch = self.repository.branch_of(project) if project.integrity and not self._head else self.source
        self.sandboxed = sandbox.is_on(config.sandbox)
        self.seconds = project.time_limit_minutes * 60 * time_factor
        self._config_file = config_file
        self.linked = [self.repository.folder / path for path in project.link]

    @cached_property
    def private(self) -> list[Path]:
        """What no agent or command may read. The config and the state name the holdout."""
        cases = self.project.cases
        seen = [Path(case.folder) for case in cases if not case.holdout] + [self.repository.folder]
        held_out = [Path(case.folder) for case in cases if not any(each.is_relative_to(case.folder) for each in seen)]
        data = study.to_hide(self.project, self.repository, sandboxed=self.sandboxed)
        return [self._config_file, paths.state_dir(), *held_out, *data]

    def require_walls(self) -> None:
        """Raises Blocked if there is study data that cannot be hidden."""
        _ = self.private

    def tip(self) -> str:
        return self._head or self.repository.find_tip(self.branch) or self.repository.tip(self.source)

    def open_branch(self) -> None:
        """Begin the branch of an exploratory project."""
        if self.branch != self.source and not self.repository.find_tip(self.branch):
            self.repository.git("update-ref", "-m", "autoresearchd", f"refs/heads/{self.branch}", self.tip(), "")

    @contextmanager
    def worktree(
        self, label: str, commit: str, who: Actor = Actor.MEASURE, *, setup: bool = True
    ) -> Iterator[Worktree]:
        """A fresh checkout with the project's `copy`, `link` and `setup` done. A failed set-up is CommandFailed."""
        with worktrees.create(self.repository, self.project, label, commit) as fresh:
            if who == Actor.AGENT:
                self._cut_links(fresh)
                fresh.detach_from_repository()
            self._provide(fresh)
            for command in self.project.setup if setup else []:
                self.check(fresh, command, who=who)
            yield fresh

    def check(
        self,
        place: Worktree,
        command: str,
        *,
        who: Actor = Actor.MEASURE,
        env: Mapping[str, str] | None = None,
        on_line: LineReader | None = None,
    ) -> child.Result:
        """Run one of the project's commands, which must succeed. It gets no API key."""
        argv, full_env = self.shell(place, command, who)
        full_env = environment.without_keys(full_env) | dict(env or {})
        result = child.run(
            argv, cwd=place.folder, env=full_env, seconds=self.seconds, on_stdout=on_line, on_stderr=on_line
        )
        if not result.ok:
            raise CommandFailed(command, result)
        return result

    def shell(
        self, place: Worktree, command: str, who: Actor, *, read_only: bool = False
    ) -> tuple[list[str], dict[str, str]]:
        """The arguments and environment that run a shell command in a checkout, confined if the sandbox is on."""
        argv, env = ["/bin/sh", "-c", command], self.environment(place, who)
        walls = self._walls(place, command, who)  # Even with no sandbox: that is refused where data must be hidden.
        if not self.sandboxed:
            return argv, env
        if read_only:
            walls = replace(walls, readable=[*walls.readable, place.root], own=walls.own[1:])
        return sandbox.confine(argv, walls, place.folder), env | {"TMPDIR": str(sandbox.TEMP / "tmp")}

    def environment(self, place: Worktree, who: Actor) -> dict[str, str]:
        place.folder.mkdir(parents=True, exist_ok=True)  # A change may have deleted it.
        return {
            **os.environ,
            **settings.fair_settings(place.root, place.folder),
            **(settings.caches_in(self.cache(who), place.root, place.folder) if self.sandboxed else {}),
            environment.OWNER: paths.tag(self.project.name),
            "PWD": str(place.folder),
            "GIT_CEILING_DIRECTORIES": str(place.root.parent),  # Git must never find the user's checkout above.
            "GIT_OPTIONAL_LOCKS": "0",
        }

    def cache(self, who: Actor) -> Path:
        """Agents and measurements have separate caches, so that an agent cannot plant a result."""
        folder = paths.cache_dir(self.project.name) / who
        folder.mkdir(parents=True, exist_ok=True)
        return folder.resolve()

    def granted(self) -> list[Path]:
        folders = [Path(path) for path in self.project.writable]
        for folder in folders:
            if not folder.exists():
                folder.mkdir(parents=True, exist_ok=True)
        return folders

    def _walls(self, place: Worktree, command: str, who: Actor) -> sandbox.Walls:
        named = [*implied.words(command), *(part for value in os.environ.values() for part in value.split(":"))]
        mentioned = [Path(word) for word in set(named) if word.startswith("/")]
        mentioned += [self.repository.root, self.repository.common_dir, Path(sys.prefix), *self.linked]
        granted = self.granted()
        shared = [path for path in self.linked if who == Actor.AGENT or not _is_under(path, granted)]
        agents_only = [self.cache(Actor.MEASURE), paths.wiki_dir(self.project.name)]
        return sandbox.Walls(
            temp=place.temp,
            mentioned=mentioned,
            granted=granted,
            hidden=self.private + ([] if who == Actor.AGENT else _logins()),
            readable=[self.repository.common_dir, *shared, *(agents_only if who == Actor.AGENT else [])],
            own=[place.root, place.private_git_dir, self.cache(who)],
        )

    def _cut_links(self, place: Worktree) -> None:
        """Claude config is often linked from elsewhere, and an edit through such a link would go live at once."""
        for path in (
            self.repository.links_out(self.repository.entries(place.commit)) if self.project.edits_claude_config else []
        ):
            place.replace_unseen(path, "This is a link out of the repository. It cannot be read or changed here.\n")

    def _provide(self, place: Worktree) -> None:
        for key, relative in [("copy", each) for each in self.project.copy] + [
            ("link", each) for each in self.project.link
        ]:
            source, target = self.repository.folder / relative, place.folder / relative
            if not source.exists():
                raise Blocked(
                    f"`{key}` names {paths.shorten(source)}, which does not exist. Create it, or remove it there."
                )
            if os.path.lexists(target) or not target.parent.resolve().is_relative_to(place.root):
                raise Blocked(f"`{key}` names {one_line(relative)}, which git tracks. List only untracked paths there.")
            target.parent.mkdir(parents=True, exist_ok=True)
            if key == "link":
                target.symlink_to(source)
            elif source.is_dir():
                shutil.copytree(source, target, symlinks=True)
            else:
                shutil.copy2(source, target)


def _logins() -> list[Path]:
    home, codex = Path.home(), codex_home.folder()
    return [paths.claude_dir(), home / ".claude", home / ".claude.json", home / ".claude.json.backup", codex]


def _is_under(path: Path, folders: list[Path]) -> bool:
    return any(path.resolve().is_relative_to(folder.resolve()) for folder in folders)
