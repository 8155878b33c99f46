"""Our own worktrees: making them, asking what changed in them, and removing them."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from autoresearchd.base import paths
from autoresearchd.base.errors import Blocked
from autoresearchd.config.schema import Project
from autoresearchd.git.command import Git, GitError
from autoresearchd.git.repository import Repository
from autoresearchd.workspace import private_git, submodules
from autoresearchd.workspace.removal import remove_tree
from autoresearchd.workspace.toolchains import table as toolchains

# Every file is checked out and listed, however the user's own checkout is set up.
_EVERY_FILE = ("-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false", "-c", "core.ignoreStat=false")

_USUAL_PARENT = ".worktrees"
_LABEL = r"(exp|run)-\d+(-[a-z0-9-]+)?"
_IGNORE_ALL = "*\n"
_IGNORE_OURS = "/.gitignore\n/exp-[0-9]*/\n/run-[0-9]*/\n"
_UNTRACKED = "?"  # As `git ls-files -t` marks it.
_SHORT_TEMP_PARENT = Path("/tmp")  # TMPDIR may be long.
_DIGEST_LENGTH = 8  # Of the digest that ends a project's tag.


@dataclass(frozen=True)
class Worktree:
    """A commit, checked out at `root`. What we keep about it lies outside, in `scratch`."""

    repository: Repository
    commit: str
    root: Path
    scratch: Path

    @property
    def folder(self) -> Path:
        """The project's folder in this worktree."""
        return self.root / self.repository.prefix

    @property
    def temp(self) -> Path:
        return self.scratch / "tmp"

    @property
    def private_git_dir(self) -> Path:
        return self.scratch / "git"

    @property
    def index(self) -> Path:
        """Git's index as it was checked out, whatever has been staged or marked since."""
        return self.scratch / "index"

    def changes(self, *, whole_folders: bool = False, ignored: bool = False) -> dict[str, bool]:
        """Map each path that differs from the commit to whether it is new."""
        flags = ["-z", "-t", "--modified", "--others"]
        if whole_folders:
            flags += ["--directory", "--no-empty-directory"]
        if not ignored:
            flags.append("--exclude-standard")

        changes = {}
        for line in self._git.fields("ls-files", *flags, env=_using(self.index)):
            mark, path = line.split(" ", 1)
            changes[self.repository.relative(path.rstrip("/"))] = mark == _UNTRACKED
        return changes

    def undo(self, changes: dict[str, bool]) -> None:
        """Take back some of the `changes`."""
        for path, is_new in changes.items():
            if is_new:
                remove_tree(self.folder / path)
        listing = "".join(self.repository.from_root(path) + "\0" for path, is_new in changes.items() if not is_new)
        if listing:
            self._git("checkout-index", "--force", "-z", "--stdin", stdin=listing, env=_using(self.index))

    def times_written(self, paths: list[str]) -> dict[str, int]:
        """Map each of these that is a file to when it was last written."""
        files = {path: self.folder / path for path in paths}
        return {path: file.stat().st_mtime_ns for path, file in files.items() if file.is_file()}

    def tree_with(self, changed: list[str]) -> str:
        """Write the commit's tree with these paths as they now are, and return its id."""
        index = self.scratch / "next-index"
        shutil.copy2(self.index, index)
        gone = [path for path in changed if not self.is_entry(path)]
        present = [path for path in changed if self.is_entry(path)]
        # A file may have become a folder, or a folder a link, so what is gone is taken out first.
        self._update_index(index, ["--force-remove"], gone)
        self._update_index(index, ["--add", "--replace"], present)
        return self._git("write-tree", env=_using(index))

    def tree_after(self, action: str, commit: str) -> str | None:
        """Return the tree that `cherry-pick` or `revert` of a commit gives here, or None if they conflict."""
        git = Git(self.root, _EVERY_FILE)
        if git.maybe(action, "--no-commit", commit) is None:
            return None
        return git("write-tree")

    def apply(self, patch: bytes) -> bool:
        """Apply a patch, and tell whether the files now hold it. They may have held it already."""
        if self._try_apply(patch):
            return True
        return self._try_apply(patch, "--reverse", "--check")

    def refresh_index(self) -> None:
        """Tell git that the files have been replaced by copies, or it would read them all at every look."""
        Git(self.root, _EVERY_FILE).maybe("update-index", "-q", "--refresh")
        shutil.copy2(_record_of(self) / "index", self.index)

    def has_temporary_files(self) -> bool:
        return any(not path.is_dir() for path in self.temp.rglob("*"))

    def detach_from_repository(self, branch: str | None = None) -> None:
        """Give git in this worktree a folder of its own, in which `branch` names the worktree's commit.

        An agent can then commit, stash and switch branches, and none of it reaches the user's refs.
        """
        private_git.create(self.private_git_dir, self.repository.common_dir, self.commit, self.index)
        if branch:
            private_git.add_branch(self.private_git_dir, branch, self.commit)
        (self.root / ".git").write_bytes(b"gitdir: " + bytes(self.private_git_dir) + b"\n")

    def replace_unseen(self, path: str, text: str) -> None:
        """Put a plain file in an entry's place. Neither that nor what is done to it later counts as a change."""
        file = self.folder / path
        file.unlink()
        file.write_text(text)
        self._update_index(self.index, ["--assume-unchanged"], [path])

    def is_entry(self, path: str) -> bool:
        """Tell whether a path is a file or link of this worktree. What lies behind a link may be the user's own."""
        file = self.root / self.repository.from_root(path)
        is_behind_link = Path(os.path.realpath(file.parent)) != file.parent
        if is_behind_link:
            return False
        return file.is_symlink() or file.is_file()

    @property
    def _git(self) -> Git:
        # Were git to look for `.git` itself, and that file deleted, it would act on the user's checkout.
        return Git(self.root, (*_EVERY_FILE, f"--git-dir={self.repository.common_dir}", f"--work-tree={self.root}"))

    def _update_index(self, index: Path, flags: list[str], changed: list[str]) -> None:
        if not changed:
            return
        listing = "".join(self.repository.from_root(path) + "\0" for path in changed)
        self._git("update-index", *flags, "-z", "--stdin", stdin=listing, env=_using(index))

    def _try_apply(self, patch: bytes, *flags: str) -> bool:
        try:
            self._git("apply", "--whitespace=nowarn", *flags, stdin=os.fsdecode(patch), env=_using(self.index))
        except GitError:
            return False
        return True


@contextmanager
def create(repository: Repository, project: Project, label: str, commit: str) -> Iterator[Worktree]:
    """Make a worktree named `<label>-<project's tag>`. Labels are like `exp-0007-an-idea` and `run-0007-a`."""
    name = f"{label}-{paths.tag(project.name)}"
    root = _prepare_parent(repository, project) / name
    worktree = Worktree(repository, commit, root, scratch=_scratch_root(project.name) / name)
    try:
        _remove(worktree)
        (worktree.temp / "tmp").mkdir(parents=True)
        Git(repository.root, _EVERY_FILE)("worktree", "add", "--quiet", "--detach", str(root), commit)
        shutil.copy2(_record_of(worktree) / "index", worktree.index)
        submodules.fill(repository.root, root)
        yield worktree
    finally:
        _remove(worktree)


def remove_all(repositories: list[Repository], name: str, project: Project | None) -> None:
    """Remove every worktree of the project `name`. `git worktree prune` is not used: it would judge the user's too."""
    found: list[Path] = []
    if project:
        found += parent_of(project).glob("*")
    for repository in repositories:
        found += _worktrees_and_records(repository)

    our_name = re.compile(f"{_LABEL}-{re.escape(paths.tag(name))}")
    ours = [path for path in found if our_name.fullmatch(path.name)]
    ours.append(_scratch_root(name))
    ours += _SHORT_TEMP_PARENT.glob(_temp_prefix(name) + "*")
    for path in ours:
        remove_tree(path)


def short_temp(project: str) -> tempfile.TemporaryDirectory[str]:
    """Make a temporary folder with a short path, which `remove_all` finds after a crash."""
    return tempfile.TemporaryDirectory(prefix=_temp_prefix(project), dir=_SHORT_TEMP_PARENT, ignore_cleanup_errors=True)


def parent_of(project: Project) -> Path:
    """Choose the folder that holds a project's worktrees."""
    if project.worktree_dir:
        return Path(project.worktree_dir).resolve()
    folder = Path(project.path).resolve()
    # Claude Code refuses every edit below a folder of its own. Node looks upward, and would find the user's packages.
    is_in_claudes_folder = folder.is_relative_to(paths.claude_dir().resolve()) or ".claude" in folder.parts
    if is_in_claudes_folder or toolchains.needs_outside_worktrees(folder):
        return paths.outside_worktrees().resolve()
    return (folder / _USUAL_PARENT).resolve()


def _prepare_parent(repository: Repository, project: Project) -> Path:
    """Make the folder that holds the worktrees, and keep them out of the user's `git status`."""
    parent = parent_of(project)
    try:
        is_ours = not parent.exists() or parent.name == _USUAL_PARENT
        parent.mkdir(parents=True, exist_ok=True)
        if is_ours:
            _write_if_missing(parent / ".gitignore", _IGNORE_ALL)
        elif parent.is_relative_to(repository.root):
            _write_if_missing(parent / ".gitignore", _IGNORE_OURS)
    except OSError as error:
        raise Blocked(f"Cannot create {paths.shorten(parent)}: {error.strerror}. Set `worktree_dir:`.") from None
    return parent


def _write_if_missing(file: Path, text: str) -> None:
    if not file.exists():
        file.write_text(text)


def _remove(worktree: Worktree) -> None:
    remove_tree(worktree.root)
    remove_tree(worktree.scratch)
    remove_tree(_record_of(worktree))


def _record_of(worktree: Worktree) -> Path:
    """Locate the folder in which git keeps a worktree's HEAD and index."""
    return worktree.repository.common_dir / "worktrees" / worktree.root.name


def _worktrees_and_records(repository: Repository) -> list[Path]:
    """List every worktree that git knows of, the user's included, each followed by git's record of it."""
    found = []
    for record in (repository.common_dir / "worktrees").glob("*"):
        with suppress(OSError):
            dot_git = os.fsdecode((record / "gitdir").read_bytes().rstrip(b"\n"))
            found.append((record / dot_git).parent)  # The path may be relative to the record.
        found.append(record)
    return found


def _scratch_root(project: str) -> Path:
    return paths.cache_dir(project).resolve() / "scratch"


def _temp_prefix(project: str) -> str:
    return f"ard-{paths.tag(project)[-_DIGEST_LENGTH:]}-"


def _using(index: Path) -> dict[str, str]:
    return {"GIT_INDEX_FILE": str(index)}
