"""Where one project's commands and agents run."""

import os
import shlex
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from autoresearchd.base import environment, paths
from autoresearchd.config.schema import Config, Project
from autoresearchd.git.repository import Repository
from autoresearchd.process import child
from autoresearchd.process.escort import NO_ESCORT, Escort
from autoresearchd.process.output import LineReader
from autoresearchd.workspace import access, places, sandbox, study, untracked, worktrees
from autoresearchd.workspace.access import Access, Actor, Process
from autoresearchd.workspace.failure import CommandFailed
from autoresearchd.workspace.kept.builds import KeptBuilds
from autoresearchd.workspace.kept.dependencies import KeptDependencies
from autoresearchd.workspace.removal import remove_tree
from autoresearchd.workspace.sandbox.table import TRANSLATOR
from autoresearchd.workspace.scope import command_words
from autoresearchd.workspace.surroundings import Surroundings
from autoresearchd.workspace.toolchains import table as toolchains
from autoresearchd.workspace.worktrees import Worktree

_IN_PLACE_OF_LINK = "This is a link out of the repository. It cannot be read or changed here.\n"


@dataclass(frozen=True)
class Shell:
    """The arguments and the environment that run a shell command."""

    argv: list[str]
    env: dict[str, str]


class Workspace:
    """Makes a project's worktrees, and runs commands in them."""

    def __init__(
        self, config: Config, config_file: Path, project: Project, time_factor: int = 1, *, at_head: bool = False
    ) -> None:
        """With `at_head`, the commit that is checked out stands in for the branch. Nothing can land on that."""
        self.project = project
        self.repository = Repository(project.path)
        self._config = config
        self._config_file = config_file
        self._head: str | None = None
        if at_head:
            self._head = self.repository.head_unless_tip_of(project)
        self.is_detached = self._head is not None
        self.source = self._source_branch()
        self.branch = self._landing_branch()
        self.wants_sandbox = bool(config.sandbox)  # An agent may have its own where we have none.
        self.sandboxed = sandbox.is_on(config.sandbox)
        self.seconds = project.time_limit_minutes * 60 * time_factor
        self.linked = [self.repository.folder / path for path in project.link]
        self.surroundings = Surroundings(project, self.repository)
        self.builds = KeptBuilds(project, self.repository, self.surroundings, sandboxed=self.sandboxed)
        self.dependencies = KeptDependencies(project, self.repository)

    def of(self, project: Project) -> "Workspace":
        """The workspace of another project under the same config."""
        return Workspace(self._config, self._config_file, project)

    def tip(self) -> str:
        """Find the commit that work starts from. Until a branch of ours exists, that is the source's tip."""
        if self._head:
            return self._head
        return self.repository.find_tip(self.branch) or self.repository.tip(self.source)

    def open_branch(self) -> None:
        """Create the branch of ours on which winners land, if there is to be one and it is missing."""
        if self.branch == self.source or self.repository.find_tip(self.branch):
            return
        must_not_exist = ""
        self.repository.git(
            "update-ref", "-m", "autoresearchd", f"refs/heads/{self.branch}", self.tip(), must_not_exist
        )

    @contextmanager
    def worktree(
        self, label: str, commit: str, actor: Actor = Actor.MEASURE, *, setup: bool = True
    ) -> Iterator[Worktree]:
        """Make a worktree with the project's `copy`, `link` and `setup` done. Raises CommandFailed if `setup` fails."""
        with self.bare_worktree(label, commit) as worktree:
            if actor == Actor.AGENT:
                self._cut_links(worktree)
                worktree.detach_from_repository(None if self.is_detached else self.source)
            untracked.bring_in(self.project, worktree)
            if setup:
                self.set_up(worktree, actor)
            yield worktree

    def bare_worktree(self, label: str, commit: str) -> AbstractContextManager[Worktree]:
        """Make a worktree in which commands can run, with nothing in it but the commit."""
        is_surrounded = self.surroundings.are_linked
        return worktrees.create(self.repository, self.project, label, commit, is_surrounded=is_surrounded)

    def set_up(self, worktree: Worktree, actor: Actor = Actor.MEASURE) -> None:
        """Run the project's `setup` in a worktree. Raises CommandFailed."""
        self.dependencies.seed(worktree)
        for command in self.project.setup:
            self.check(worktree, command, actor=actor)

    def check(
        self,
        worktree: Worktree,
        command: str,
        *,
        actor: Actor = Actor.MEASURE,
        env: Mapping[str, str] | None = None,
        arguments: Sequence[str] = (),
        on_line: LineReader | None = None,
        escort: Escort = NO_ESCORT,
    ) -> child.Result:
        """Run one of the project's commands, with `env` and `arguments` added. Raises CommandFailed if it fails."""
        line = f"{command.rstrip()} {shlex.join(arguments)}" if arguments else command
        shell = self.shell(worktree, line, Process(actor))
        result = child.run(
            shell.argv,
            cwd=worktree.folder,
            env=shell.env | dict(env or {}),
            seconds=self.seconds,
            on_stdout=on_line,
            on_stderr=on_line,
            escort=escort,
        )
        if not result.ok:
            self.repository.require_in_place()  # Neither of these is the fault of the code.
            places.require_room(self.project)
            raise CommandFailed(command, result)
        return result

    def shell(self, worktree: Worktree, command: str, process: Process) -> Shell:
        """Prepare a shell command to run in a worktree, confined if the sandbox is on."""
        allowed = self.access(worktree, process)  # Even with no sandbox: that is refused where data must be hidden.
        argv = ["/bin/sh", "-c", command]
        env = self.environment(worktree, process.actor)
        for name in allowed.hidden_variables:
            env.pop(name, None)
        if self.sandboxed:
            argv = TRANSLATOR.confine(argv, allowed, worktree.folder, self._paths_mentioned(command))
            env["TMPDIR"] = str(self.as_seen(worktree, worktree.temp / "tmp"))
        return Shell(argv, env)

    def access(self, worktree: Worktree, process: Process) -> Access:
        """Say what a process in this worktree may reach, and make the `writable` folders that are missing."""
        self.repository.require_in_place()
        for folder in map(Path, self.project.writable):
            if not folder.exists():
                folder.mkdir(parents=True, exist_ok=True)
        return access.decide(process, self.project, worktree, self._private)

    def environment(self, worktree: Worktree, actor: Actor = Actor.MEASURE) -> dict[str, str]:
        """Build the environment of a process in this worktree. The keys are still in it."""
        self.repository.require_in_place()
        worktree.folder.mkdir(parents=True, exist_ok=True)  # A change may have deleted it.
        env = dict(os.environ)
        env |= toolchains.fair_settings(worktree.root, worktree.folder)
        if self.sandboxed:
            env |= toolchains.cache_settings(self.cache(actor), worktree.root, worktree.folder)
        env[environment.OWNER] = paths.tag(self.project.name)
        env["PWD"] = str(worktree.folder)
        env["GIT_CEILING_DIRECTORIES"] = str(worktree.root.parent)  # Git must never find the user's checkout above.
        env["GIT_OPTIONAL_LOCKS"] = "0"
        return env

    @contextmanager
    def temporary_folder(self, worktree: Worktree) -> Iterator[tuple[Path, Path]]:
        """Make a folder that commands may write. Gives its path for us, and its path for them."""
        folder = Path(tempfile.mkdtemp(dir=worktree.temp))
        try:
            yield folder, self.as_seen(worktree, folder)
        finally:
            remove_tree(folder)

    def as_seen(self, worktree: Worktree, temporary: Path) -> Path:
        """The path by which commands know something in a worktree's temporary folder."""
        if self.sandboxed:
            return TRANSLATOR.temp_as_seen(worktree) / temporary.relative_to(worktree.temp)
        return temporary

    def cache(self, actor: Actor) -> Path:
        return access.cache_of(self.project, actor)

    def require_hidden_study_data(self) -> None:
        """Raise Blocked if there is study data that cannot be hidden."""
        _ = self._private

    @cached_property
    def _private(self) -> list[Path]:
        """What no agent or command may read. The config and the state folder count, as they name the holdout."""
        study_data = study.to_hide(self.project, self.repository, sandboxed=self.sandboxed)
        kept = paths.kept_dir(self.project.name)
        return [self._config_file, paths.state_dir(), kept, *self._held_out_folders(), *study_data]

    def _held_out_folders(self) -> list[Path]:
        """List the folders of held-out cases, except one that also holds the project or a case that may be seen."""
        visible = [Path(case.folder) for case in self.project.cases if not case.holdout]
        visible.append(self.repository.folder)
        held_out = []
        for case in self.project.cases:
            if not any(folder.is_relative_to(case.folder) for folder in visible):
                held_out.append(Path(case.folder))
        return held_out

    def _source_branch(self) -> str:
        if self.is_detached:
            return "HEAD"
        return self.repository.users_branch(self.project)

    def _landing_branch(self) -> str:
        if (self.project.integrity or self.project.has_own_branch) and not self.is_detached:
            return self.repository.branch_of(self.project)
        return self.source

    def _paths_mentioned(self, command: str) -> list[Path]:
        """List the absolute paths that a command, the environment or the project refers to."""
        words = set(command_words.words(command))
        for value in os.environ.values():
            words.update(value.split(os.pathsep))
        named = [Path(word) for word in words if word.startswith("/")]
        return [*named, self.repository.root, self.repository.common_dir, Path(sys.prefix), *self.linked]

    def _cut_links(self, worktree: Worktree) -> None:
        """Replace links out of a Claude config with plain files, since an edit through one would go live at once."""
        if not self.project.edits_claude_config:
            return
        entries = self.repository.entries(worktree.commit)
        for path in self.repository.links_out(entries):
            worktree.replace_unseen(path, _IN_PLACE_OF_LINK)
