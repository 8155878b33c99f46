"""Our own worktrees: making them, asking what changed in them, and removing them."""

import os
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from autoresearchd.base import paths, tree
from autoresearchd.config.schema import Project
from autoresearchd.git.command import Git, GitError
from autoresearchd.git.repository import Repository
from autoresearchd.workspace import checking_out, places, private_git, remains, submodules, surroundings
from autoresearchd.workspace.removal import remove_tree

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
    moved_folder: Path | None = None  # Where the project's folder is while an agent needs it under another name.

    @property
    def folder(self) -> Path:
        """The project's folder in this worktree."""
        return self.moved_folder or self.root / self.repository.prefix

    @property
    def temp(self) -> Path:
        return self.scratch / "tmp"

    @property
    def private_git_dir(self) -> Path:
        return self.scratch / "git"

    @property
    def agent_state(self) -> Path:
        """Where an ACP agent keeps its conversation."""
        return self.scratch / "agent"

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
        git = self._git_of_record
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
        self._git_of_record.maybe("update-index", "-q", "--refresh")
        self.save_index()

    def save_index(self) -> None:
        shutil.copy2(checking_out.record_of(self.repository, self.root) / "index", self.index)

    def temp_by_short_path(self) -> Path:
        """Make a link to `temp` whose path is short. If its name is another user's, `temp` itself has to do."""
        link = _link_to_temp(self.scratch)
        with suppress(FileExistsError):
            link.symlink_to(self.temp)
        if _is_ours(link):
            return link
        return self.temp

    def has_temporary_files(self) -> bool:
        return bool(tree.files(self.temp))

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
        places_of_git = (f"--git-dir={self.repository.common_dir}", f"--work-tree={self.root}")
        return Git(self.root, (*checking_out.options(self.repository), *places_of_git))

    @property
    def _git_of_record(self) -> Git:
        """Git with the worktree's own HEAD and index. It is only for one in which no agent has been."""
        return Git(self.root, checking_out.options(self.repository))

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
def create(
    repository: Repository, project: Project, label: str, commit: str, *, is_surrounded: bool = False
) -> Iterator[Worktree]:
    """Make a worktree named `<label>-<project's tag>`. The labels are in `base/labels.py`.

    With `is_surrounded`, it lies deep inside a folder of that name, below links to the user's checkout.
    """
    name = f"{label}-{paths.tag(project.name)}"
    outermost = places.prepare(repository, project) / name
    root = outermost
    if is_surrounded:
        root = surroundings.place_in(outermost, project) / name
    worktree = Worktree(repository, commit, root, scratch=_scratch_root(project.name) / name)

    def remove() -> None:
        remains.remove_or_set_aside(outermost, project.name)
        remains.remove_or_set_aside(worktree.scratch, project.name)
        _remove_record(repository, checking_out.record_of(repository, root), project.name)
        if _is_ours(link := _link_to_temp(worktree.scratch)):
            link.unlink()

    try:
        remove()
        (worktree.temp / "tmp").mkdir(parents=True)
        if is_surrounded:
            surroundings.link(outermost, project)
        checking_out.add(repository, root, commit)
        worktree.save_index()
        submodules.fill(repository.root, root)
        yield worktree
    except (GitError, OSError):
        places.require_room(project)
        raise
    finally:
        remove()


def outermost_of(root: Path) -> Path:
    """The folder that goes when the worktree at `root` does. It holds the links above, if there are any."""
    return next(folder for folder in reversed([root, *root.parents]) if folder.name == root.name)


def remove_all(repositories: list[Repository], name: str, project: Project | None) -> None:
    """Remove every worktree of the project `name`. `git worktree prune` is not used: it would judge the user's too."""
    remains.try_again(name)
    parents = [paths.outside_worktrees()]
    parents += [repository.folder / places.INSIDE for repository in repositories]
    if project:
        parents.append(places.parent_of(project))

    found = [path for parent in parents for path in parent.glob("*")]
    found += _scratch_root(name).glob("*")
    for repository in repositories:
        found += _known_to_git(repository)
    for path in found:
        if places.is_worktree_name(path.name, name):
            remains.remove_or_set_aside(outermost_of(path), name)
    for repository in repositories:
        for record in _records(repository):
            if places.is_worktree_name(record.name, name):
                _remove_record(repository, record, name)
    for path in _SHORT_TEMP_PARENT.glob(_temp_prefix(paths.tag(name)) + "*"):
        remove_tree(path)
    if project is None or not project.worktree_dir:
        for repository in repositories:
            places.leave_checkout(repository)


@contextmanager
def short_temp(project: str) -> Iterator[str]:
    """Make a temporary folder with a short path, which `remove_all` finds after a crash."""
    folder = tempfile.mkdtemp(prefix=_temp_prefix(paths.tag(project)), dir=_SHORT_TEMP_PARENT)
    try:
        yield folder
    finally:
        remove_tree(Path(folder))


def _known_to_git(repository: Repository) -> list[Path]:
    """List every worktree that git has a record of, the user's included."""
    found = []
    for record in _records(repository):
        with suppress(OSError):
            dot_git = os.fsdecode((record / "gitdir").read_bytes().rstrip(b"\n"))
            found.append((record / dot_git).parent)  # The path may be relative to the record.
    return found


def _records(repository: Repository) -> list[Path]:
    return list((repository.common_dir / "worktrees").glob("*"))


def _remove_record(repository: Repository, record: Path, project: str) -> None:
    if os.path.lexists(record):
        with repository.worktrees_lock():
            remains.remove_or_set_aside(record, project)


def _scratch_root(project: str) -> Path:
    return paths.cache_dir(project).resolve() / "scratch"


def _temp_prefix(tagged: str) -> str:
    """`tagged` is a project's tag, or a name that ends in it."""
    return f"ard-{tagged[-_DIGEST_LENGTH:]}-"


def _link_to_temp(scratch: Path) -> Path:
    """It is the same for a worktree that is made again, as a kept build may have recorded it."""
    return _SHORT_TEMP_PARENT / f"{_temp_prefix(scratch.name)}{zlib.crc32(bytes(scratch)):08x}"


def _is_ours(link: Path) -> bool:
    return link.is_symlink() and link.lstat().st_uid == os.getuid()


def _using(index: Path) -> dict[str, str]:
    return {"GIT_INDEX_FILE": str(index)}
