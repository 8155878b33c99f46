"""Our own worktrees: making them, asking what changed in them, and removing them."""

import os
import re
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from autoresearchd.base import paths
from autoresearchd.base.errors import Blocked
from autoresearchd.base.text import one_line
from autoresearchd.config.schema import Project
from autoresearchd.git.command import Git, GitError
from autoresearchd.git.repository import SUBMODULE, Repository
from autoresearchd.workspace.sandbox import TEMP
from autoresearchd.workspace.toolchains import node

# Every file is checked out and listed, however the user's own checkout is set up.
_WHOLE = ("-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false", "-c", "core.ignoreStat=false")


@dataclass(frozen=True)
class Worktree:
    repository: Repository
    commit: str
    root: Path
    scratch: Path

    @property
    def folder(self) -> Path:
        """The project's folder in this checkout."""
        return self.root / self.repository.prefix

    @property
    def temp(self) -> Path:
        return self.scratch / "tmp"

    @property
    def private_git_dir(self) -> Path:
        return self.scratch / "git"

    def changes(self, *, whole_folders: bool = False, ignored: bool = False) -> dict[str, bool]:
        """The paths that differ from the commit, each with whether it is new."""
        flags = ["--directory", "--no-empty-directory"] * whole_folders + ["--exclude-standard"] * (not ignored)
        listing = self._git.fields("ls-files", "-z", "-t", "-m", "-o", *flags, env=self._index)
        return {self.repository.relative(line[2:].rstrip("/")): line[0] == "?" for line in listing}

    def tree_with(self, changed: list[str]) -> str:
        """The commit's tree, with these paths as they now are."""
        index = {"GIT_INDEX_FILE": str(shutil.copy2(self.scratch / "index", self.scratch / "next-index"))}
        # A file may have become a folder, or a folder a link, so what is gone is taken out first.
        for flags, group in (
            (["--force-remove"], [path for path in changed if not self.is_entry(path)]),
            (["--add", "--replace"], [path for path in changed if self.is_entry(path)]),
        ):
            if group:
                listing = "".join(self.repository.from_root(path) + "\0" for path in group)
                self._git("update-index", *flags, "-z", "--stdin", stdin=listing, env=index)
        return self._git("write-tree", env=index)

    def tree_after(self, action: str, commit: str) -> str | None:
        """The tree that `cherry-pick` or `revert` of a commit gives here, or None if they conflict."""
        git = Git(self.root, _WHOLE)
        return None if git.maybe(action, "--no-commit", commit) is None else git("write-tree")

    def apply(self, patch: bytes) -> bool:
        """Returns whether the files now hold the patch, as they may have done already."""
        for flags in ([], ["--reverse", "--check"]):
            with suppress(GitError):
                self._git("apply", "--whitespace=nowarn", *flags, stdin=os.fsdecode(patch), env=self._index)
                return True
        return False

    def detach_from_repository(self) -> None:
        """Give git in this checkout a folder of its own, which borrows the repository's objects.

        An agent can then commit, stash and switch branches, and none of it reaches the user's refs.
        """
        common, private = self.repository.common_dir, self.private_git_dir
        settings = "[user]\nname = agent\nemail = agent@localhost\n[commit]\ngpgSign = false\n"
        if len(self.commit) == 64:
            settings += "[core]\nrepositoryFormatVersion = 1\n[extensions]\nobjectFormat = sha256\n"
        for folder in ("objects/info", "refs", "info"):
            (private / folder).mkdir(parents=True)
        (private / "config").write_text(settings)
        (private / "HEAD").write_text(self.commit + "\n")
        (private / "objects/info/alternates").write_bytes(_quoted(common / "objects") + b"\n")
        shutil.copy2(self.scratch / "index", private / "index")
        for name in ("shallow", "info/exclude"):
            with suppress(FileNotFoundError):
                shutil.copy(common / name, private / name)
        (self.root / ".git").write_bytes(b"gitdir: " + bytes(private) + b"\n")

    def replace_unseen(self, path: str, text: str) -> None:
        """Put a plain file in an entry's place. Neither that nor what is done to it later counts as a change."""
        (self.folder / path).unlink()
        (self.folder / path).write_text(text)
        self._git("update-index", "--assume-unchanged", "--", self.repository.from_root(path), env=self._index)

    def is_entry(self, path: str) -> bool:
        """Is it a file or a link of this checkout? What lies behind a link to a folder may be the user's own."""
        file = self.root / self.repository.from_root(path)
        behind_link = Path(os.path.realpath(file.parent)) != file.parent
        return not behind_link and (file.is_symlink() or file.is_file())

    @property
    def _git(self) -> Git:
        # Were git to look for `.git` itself, and that file deleted, it would act on the user's checkout.
        return Git(self.root, (*_WHOLE, f"--git-dir={self.repository.common_dir}", f"--work-tree={self.root}"))

    @property
    def _index(self) -> dict[str, str]:
        """The index as it was checked out, whatever has been staged or marked since."""
        return {"GIT_INDEX_FILE": str(self.scratch / "index")}


@contextmanager
def create(repository: Repository, project: Project, label: str, commit: str) -> Iterator[Worktree]:
    """A fresh worktree named `<label>-<project's tag>`. Labels are like `exp-0007-an-idea` and `run-0007-a`."""
    name = f"{label}-{paths.tag(project.name)}"
    checkout = Worktree(
        repository, commit, _prepare_parent(repository, project) / name, _scratch_root(project.name) / name
    )
    try:
        _remove(repository, checkout.root, checkout.scratch)
        (checkout.temp / "tmp").mkdir(parents=True)
        Git(repository.root, _WHOLE)("worktree", "add", "--quiet", "--detach", str(checkout.root), commit)
        shutil.copy2(repository.common_dir / "worktrees" / name / "index", checkout.scratch / "index")
        _add_submodules(repository.root, checkout.root)
        yield checkout
    finally:
        _remove(repository, checkout.root, checkout.scratch)


def sweep(repositories: list[Repository], name: str, project: Project | None) -> None:
    """Remove every worktree of a project's. `git worktree prune` is not used: it would judge the user's too."""
    ours = re.compile(rf"(exp|run)-\d+(-[a-z0-9-]+)?-{re.escape(paths.tag(name))}")
    found = [*parent_of(project).glob("*")] if project else []
    for entry in (entry for each in repositories for entry in (each.common_dir / "worktrees").glob("*")):
        with suppress(OSError):
            found.append((entry / os.fsdecode((entry / "gitdir").read_bytes().rstrip(b"\n"))).parent)
        found.append(entry)
    for path in found:
        if ours.fullmatch(path.name):
            remove_tree(path)
    for path in (_scratch_root(name), *TEMP.glob(_temp_prefix(name) + "*")):
        remove_tree(path)


def short_temp(project: str) -> tempfile.TemporaryDirectory[str]:
    """A folder with a short path, which `sweep` finds after a crash."""
    return tempfile.TemporaryDirectory(prefix=_temp_prefix(project), dir=TEMP, ignore_cleanup_errors=True)


def _temp_prefix(project: str) -> str:
    return f"ard-{paths.tag(project)[-8:]}-"


def parent_of(project: Project) -> Path:
    if project.worktree_dir:
        return Path(project.worktree_dir).resolve()
    folder = Path(project.path).resolve()
    # Claude Code refuses every edit below a folder of its own. Node looks upward, and would find the user's packages.
    if folder.is_relative_to(paths.claude_dir().resolve()) or ".claude" in folder.parts or node.workspace_root(folder):
        return paths.outside_worktrees().resolve()
    return (folder / ".worktrees").resolve()


def remove_tree(path: Path) -> None:
    """Like `rm -rf`, for read-only folders too, such as Go's module cache."""
    if path.is_symlink() or path.is_file():
        path.unlink()
        return
    shutil.rmtree(path, ignore_errors=True)
    if path.exists():
        _open_up(path)
        shutil.rmtree(path, ignore_errors=True)


def _open_up(folder: Path) -> None:
    with suppress(OSError):
        folder.chmod(stat.S_IRWXU)
        for child in folder.iterdir():
            if not child.is_symlink() and child.is_dir():
                _open_up(child)


def _prepare_parent(repository: Repository, project: Project) -> Path:
    parent = parent_of(project)
    try:
        is_ours = not parent.exists() or parent.name == ".worktrees"
        parent.mkdir(parents=True, exist_ok=True)
        if (is_ours or parent.is_relative_to(repository.root)) and not (parent / ".gitignore").exists():
            (parent / ".gitignore").write_text("*\n" if is_ours else "/.gitignore\n/exp-[0-9]*/\n/run-[0-9]*/\n")
    except OSError as error:
        raise Blocked(f"Cannot create {paths.shorten(parent)}: {error.strerror}. Set `worktree_dir:`.") from None
    return parent


def _scratch_root(project: str) -> Path:
    return paths.cache_dir(project).resolve() / "scratch"


def _remove(repository: Repository, root: Path, scratch: Path) -> None:
    for path in (root, scratch, repository.common_dir / "worktrees" / root.name):
        remove_tree(path)


def _add_submodules(theirs: Path, ours: Path) -> None:
    """Fill submodules from the user's copies, without the network. One that they left empty stays empty."""
    if not (ours / ".gitmodules").exists():
        return
    for line in Git(ours).fields("ls-files", "-z", "--stage"):
        about, path = line.split("\t", 1)
        mode, commit, _ = about.split()
        if mode == SUBMODULE and (theirs / path / ".git").exists():
            try:
                Git(ours)("clone", "--quiet", "--shared", "--no-checkout", str(theirs / path), str(ours / path))
                Git(ours / path)("checkout", "--quiet", "--detach", commit)
            except GitError as error:
                next_step = "Run `git submodule update --recursive` in your checkout."
                raise Blocked(f"Cannot fill the submodule {one_line(path)}: {error}. {next_step}") from None
            _add_submodules(theirs / path, ours / path)


def _quoted(path: Path) -> bytes:
    return b'"' + bytes(path).replace(b"\\", b"\\\\").replace(b'"', b'\\"').replace(b"\n", b"\\n") + b'"'
