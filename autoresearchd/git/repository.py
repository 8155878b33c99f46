"""A project's repository: questions about it, and new objects and refs in it. No checkout is changed here."""

import os
import posixpath
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from autoresearchd.base import files, paths
from autoresearchd.base.errors import Blocked
from autoresearchd.base.text import one_line, slug
from autoresearchd.config.schema import Project
from autoresearchd.git.command import Git, GitError

SYMLINK, SUBMODULE = "120000", "160000"

_FALLBACK_IDENTITY = {"NAME": "autoresearchd", "EMAIL": "autoresearchd@localhost"}


@dataclass(frozen=True)
class Entry:
    mode: str
    object: str


class Repository:
    """Paths in and out are relative to the project's folder, unless a method says otherwise."""

    def __init__(self, path: str) -> None:
        """Raises Blocked, with the next step, if `path` is of no use."""
        self.root, self.common_dir = _locate(path)
        self.folder = Path(path).resolve()
        self.git = Git(self.root)
        self.prefix = self.folder.relative_to(self.root).as_posix()

    def relative(self, path_from_root: str) -> str:
        return path_from_root if self.prefix == "." else posixpath.relpath("/" + path_from_root, "/" + self.prefix)

    def from_root(self, path: str) -> str:
        return posixpath.normpath(posixpath.join(self.prefix, path))

    def default_branch(self) -> str:
        for name in ("main", "master"):
            if self.find_tip(name):
                return name
        current = self.git.maybe("symbolic-ref", "-q", "HEAD")
        if current is None:
            raise Blocked("There is no main or master, and no branch is checked out. Set `branch:` in the config.")
        current = current.removeprefix("refs/heads/")
        if current != current.encode(errors="replace").decode():  # The log could not name it.
            raise Blocked(f"The name of the branch {one_line(current)} is not UTF-8. Rename it: `git branch -m`.")
        return current

    def branch_of(self, project: Project) -> str:
        """Where a project's winners land."""
        if project.integrity == "exploratory":
            return f"exploratory/{slug(project.name, 60) or paths.tag(project.name)}"
        return project.branch or self.default_branch()

    def find_tip(self, branch: str) -> str | None:
        return self.git.maybe("show-ref", "--verify", "--hash", f"refs/heads/{branch}")

    def tip(self, branch: str) -> str:
        if tip := self.find_tip(branch):
            return tip
        if not self.git("for-each-ref", "--count=1", "refs/heads"):
            raise Blocked(f"{paths.shorten(self.root)} has no commits yet. Commit the project's files first.")
        raise Blocked(f"There is no branch {one_line(branch)!r}. Create it, or correct `branch:` in the config.")

    def stamp(self, branch: str) -> object:
        """Changes when the branch moves, however git stores it. It takes no process."""
        places = (f"refs/heads/{branch}", "packed-refs", "reftable/tables.list")
        return [files.stamp(self.common_dir / place) for place in places]

    def tree(self, commit: str) -> str:
        return self.git("rev-parse", f"{commit}^{{tree}}")

    def has(self, commit: str) -> bool:
        return self.git.maybe("cat-file", "-e", f"{commit}^{{commit}}") is not None

    def contains(self, branch: str, commit: str) -> bool:
        return self.is_ancestor(commit, f"refs/heads/{branch}")

    def is_ancestor(self, commit: str, of: str) -> bool:
        return self.git.maybe("merge-base", "--is-ancestor", commit, of) is not None

    def head_unless_tip_of(self, project: Project) -> str | None:
        """The commit that is checked out, if a project's branch is elsewhere or missing, as it may be in CI."""
        head = self.git.maybe("rev-parse", "--verify", "-q", "HEAD")
        with suppress(Blocked):
            return None if head == self.tip(self.branch_of(project)) else head
        return head

    def roots(self, commit: str) -> list[str]:
        return self.git("rev-list", "--max-parents=0", commit).split()[:20]

    def has_remote(self) -> bool:
        return bool(self.git("for-each-ref", "--count=1", "refs/remotes"))

    def changed(self, one: str, other: str) -> list[str]:
        listing = self.git.fields("diff-tree", "-r", "-z", "--name-only", "--no-renames", one, other)
        return [self.relative(path) for path in listing]

    def entries(self, commit: str) -> dict[str, Entry]:
        """Every tracked file, those outside the project's folder included."""
        lines = (line.split("\t", 1) for line in self.git.fields("ls-tree", "-r", "-z", commit))
        return {self.relative(path): Entry(about.split()[0], about.split()[2]) for about, path in lines}

    def content(self, blob: str) -> bytes:
        return self.git.raw("cat-file", "blob", blob)

    def links_out(self, entries: dict[str, Entry]) -> list[str]:
        """Those that are links to something outside the repository."""
        links = {path: entry.object for path, entry in entries.items() if entry.mode == SYMLINK}
        return [path for path, blob in links.items() if leads_out(self.from_root(path), self.content(blob))]

    def commit(self, tree: str, parent: str | None, message: str) -> str:
        return self.git("commit-tree", tree, *(("-p", parent) if parent else ()), stdin=message, env=self._identity)

    def keep(self, project: str, commit: str) -> None:
        """Give a winner a ref, so that git's clean-up leaves it alone while it waits."""
        self.git("update-ref", f"{_refs(project)}/{commit}", commit)

    def release(self, project: str, *, but: list[str | None]) -> None:
        """Delete the refs of all winners that no longer wait."""
        for lock in (self.common_dir / _refs(project)).glob("*.lock"):  # Only a dead git of ours can have left it.
            lock.unlink()
        for ref in self.git("for-each-ref", "--format=%(refname)", _refs(project)).split():
            if ref.rsplit("/", 1)[1] not in but:
                self.git.maybe("update-ref", "-d", ref)

    @cached_property
    def _identity(self) -> dict[str, str]:
        """The user's own name on our commits, and ours where git has none to use."""
        if self.git.maybe("-c", "user.useConfigOnly=true", "var", "GIT_COMMITTER_IDENT"):
            return {}
        roles = ("AUTHOR", "COMMITTER")
        return {f"GIT_{role}_{part}": value for role in roles for part, value in _FALLBACK_IDENTITY.items()}


def leads_out(link_from_root: str, target: bytes) -> bool:
    resolved = posixpath.normpath(posixpath.join(posixpath.dirname(link_from_root), os.fsdecode(target)))
    return resolved.split("/")[0] in ("", "..", ".git")


def _refs(project: str) -> str:
    return f"refs/autoresearch/{paths.tag(project)}"


def folder_problem(path: str) -> str | None:
    """What is plainly wrong with a project's path. It needs no git, so `status` can afford to ask."""
    folder, shown = Path(os.path.realpath(path)), paths.shorten(path)
    if not os.path.isdir(folder):
        return f"The folder {shown} does not exist. Create it, or correct `path:` in the config."
    if os.path.isfile(folder / "HEAD") and os.path.isdir(folder / "objects"):
        return f"{shown} is a bare repository. Clone it, and set `path:` to the clone."
    if not any(os.path.exists(each / ".git") for each in (folder, *folder.parents)):
        if folder == paths.claude_dir().resolve():  # A plain `git add` there would commit the login.
            return f"{shown} is not a git repository. `autoresearchd init {shown}` makes it one, without your login."
        return f"{shown} is not a git repository. Run `git init` there and commit, or correct `path:`."
    return None


def _locate(path: str) -> tuple[Path, Path]:
    """The root of the checkout, and the folder that all its worktrees share."""
    if problem := folder_problem(path):
        raise Blocked(problem)
    try:
        found = Git(Path(path))("rev-parse", "--path-format=absolute", "--git-common-dir", "--show-cdup")
    except GitError as error:
        cause = one_line(error.message, 400)
        raise Blocked(f"git cannot use {paths.shorten(path)}: {cause}. Repair it, or correct `path:`.") from None
    common_dir, _, way_up = found.rpartition("\n")  # The second has no line break, whatever the folders are called.
    if way_up.strip("./") or not common_dir:
        raise Blocked(f"{paths.shorten(path)} is not inside its repository's checkout. Correct `path:`.")
    return (Path(path).resolve() / way_up).resolve(), Path(common_dir)
