"""A project's repository: questions about it, and new objects and refs in it. No checkout is changed here."""

import os
import posixpath
from contextlib import AbstractContextManager, suppress
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from autoresearchd.base import files, locks, paths
from autoresearchd.base.errors import Blocked
from autoresearchd.base.text import one_line, slug
from autoresearchd.config.choices import Integrity
from autoresearchd.config.schema import Project
from autoresearchd.git import filters
from autoresearchd.git.command import Git, GitError

# The modes that git gives to entries that are not plain files.
SYMLINK = "120000"
SUBMODULE = "160000"
_ABSENT = "000000"

_MOST_ROOTS = 20
_LONGEST_SLUG = 60
_LONGEST_NAME_IN_BRANCH = 40
_FALLBACK_IDENTITY = {
    "GIT_AUTHOR_NAME": "autoresearchd",
    "GIT_AUTHOR_EMAIL": "autoresearchd@localhost",
    "GIT_COMMITTER_NAME": "autoresearchd",
    "GIT_COMMITTER_EMAIL": "autoresearchd@localhost",
}


class Entry(Struct, frozen=True):
    """What a tree holds at one path."""

    mode: str
    object: str

    @property
    def is_file(self) -> bool:
        """Whether it is neither a link nor a submodule."""
        return self.mode.startswith("100")


class Difference(Struct, frozen=True):
    """A path at which two trees differ. On a side that lacks it, the mode and the object are all zeros."""

    from_root: str
    old: Entry
    new: Entry

    @property
    def is_new(self) -> bool:
        return self.old.mode == _ABSENT

    @staticmethod
    def all_in(fields: list[str]) -> list["Difference"]:
        """Read the output of `git diff-tree -z --no-renames`."""
        differences = []
        for about, path in zip(fields[::2], fields[1::2], strict=True):
            old_mode, new_mode, old_object, new_object, _status = about.removeprefix(":").split()
            differences.append(Difference(path, Entry(old_mode, old_object), Entry(new_mode, new_object)))
        return differences


class Repository:
    """Paths in and out are relative to the project's folder, unless a method says otherwise."""

    def __init__(self, path: str) -> None:
        """Raises Blocked, with the next step, if `path` is of no use."""
        self.root, self.common_dir = _locate(path)
        self.folder = Path(path).resolve()
        self.git = Git(self.root)
        self.prefix = self.folder.relative_to(self.root).as_posix()

    def require_in_place(self) -> None:
        """Raise Blocked if the folder has been moved or deleted since. Ask before making any folder inside it."""
        if problem := folder_problem(str(self.folder)):
            raise Blocked(problem)

    @cached_property
    def is_bare(self) -> bool:
        """Whether all its checkouts are linked worktrees. Asked from one of those, git may not know."""
        return Git(self.common_dir, (f"--git-dir={self.common_dir}",)).maybe("config", "--bool", "core.bare") == "true"

    @cached_property
    def filters(self) -> list[filters.Filter]:
        return filters.configured(self.root)

    def worktrees_lock(self) -> AbstractContextManager[int]:
        """Hold this to add, list or remove worktrees. Git dies if it meets one whose record is only half there."""
        return locks.hold(f"worktrees-{paths.tag(str(self.common_dir))}")

    def relative(self, path_from_root: str) -> str:
        if self.prefix == ".":
            return path_from_root
        return posixpath.relpath("/" + path_from_root, "/" + self.prefix)

    def from_root(self, path: str) -> str:
        return posixpath.normpath(posixpath.join(self.prefix, path))

    def default_branch(self) -> str:
        """Return main or master, or failing those the branch that is checked out."""
        for name in ("main", "master"):
            if self.find_tip(name):
                return name
        ref = self.git.maybe("symbolic-ref", "-q", "HEAD")
        if ref is None:
            raise Blocked("There is no main or master, and no branch is checked out. Set `branch:` in the config.")
        current = ref.removeprefix("refs/heads/")
        if current != current.encode(errors="replace").decode():  # The log could not name it.
            raise Blocked(f"The name of the branch {one_line(current)} is not UTF-8. Rename it: `git branch -m`.")
        return current

    def branch_of(self, project: Project) -> str:
        """Return the branch on which a project's winners land."""
        if project.integrity == Integrity.EXPLORATORY:
            name = slug(project.name, _LONGEST_SLUG) or paths.tag(project.name)
            return f"exploratory/{name}"
        if project.has_own_branch:
            return self.prefix_of_branches(project.name) + "wins"
        return self.users_branch(project)

    def users_branch(self, project: Project) -> str:
        return project.branch or self.default_branch()

    def final_branch(self, project: Project) -> str:
        """Return the branch on which a project's winners are meant to end up."""
        if project.has_own_branch:
            return self.users_branch(project)
        return self.branch_of(project)

    def prefix_of_branches(self, project: str) -> str:
        """Return how the names of a project's branches of winners begin."""
        name = slug(project, _LONGEST_NAME_IN_BRANCH) or paths.tag(project)
        nested = f"autoresearch/{name}/"
        flat = f"autoresearch-{name}-"
        patterns = ("refs/heads/autoresearch*", "refs/heads/autoresearch/*")
        branches = self.git("for-each-ref", "--format=%(refname:lstrip=2)", *patterns)
        # git cannot have both a branch and a folder of branches by one name.
        if {"autoresearch", nested.rstrip("/"), flat + "wins"}.isdisjoint(branches.split()):
            return nested
        return flat

    def find_tip(self, branch: str) -> str | None:
        return self.git.maybe("show-ref", "--verify", "--hash", f"refs/heads/{branch}")

    def find_commit(self, revision: str) -> str | None:
        """The commit that a user means by a revision."""
        return self.git.maybe("rev-parse", "--verify", "-q", "--end-of-options", revision + "^{commit}")

    def tip(self, branch: str) -> str:
        """Return the branch's newest commit. Raises Blocked if there is no such branch."""
        if tip := self.find_tip(branch):
            return tip
        if not self.git("for-each-ref", "--count=1", "refs/heads"):
            raise Blocked(f"{paths.shorten(self.root)} has no commits yet. Commit the project's files first.")
        raise Blocked(f"There is no branch {one_line(branch)!r}. Create it, or correct `branch:` in the config.")

    def stamp(self, branch: str) -> object:
        """Return a value that changes when the branch moves, however git stores it. No process is started."""
        stores = (f"refs/heads/{branch}", "packed-refs", "reftable/tables.list")
        return [files.stamp(self.common_dir / store) for store in stores]

    def tree(self, commit: str) -> str:
        return self.git("rev-parse", f"{commit}^{{tree}}")

    def message(self, commit: str) -> str:
        return self.git("show", "--no-patch", "--no-show-signature", "--format=%B", commit).rstrip() + "\n"

    def has(self, commit: str) -> bool:
        return self.git.succeeds("cat-file", "-e", f"{commit}^{{commit}}")

    def contains(self, branch: str, commit: str) -> bool:
        return self.is_ancestor(commit, f"refs/heads/{branch}")

    def is_ancestor(self, commit: str, of: str) -> bool:
        return self.git.succeeds("merge-base", "--is-ancestor", commit, of)

    def head_unless_tip_of(self, project: Project) -> str | None:
        """Return the commit that is checked out, if a project's branch is elsewhere or missing, as it may be in CI."""
        head = self.git.maybe("rev-parse", "--verify", "-q", "HEAD")
        with suppress(Blocked):
            if head == self.tip(self.final_branch(project)):
                return None
        return head

    def roots(self, commit: str) -> list[str]:
        """List the commits without a parent that this one descends from."""
        return self.git("rev-list", "--max-parents=0", commit).split()[:_MOST_ROOTS]

    def has_remote(self) -> bool:
        return bool(self.git("for-each-ref", "--count=1", "refs/remotes"))

    def changed(self, one: str, other: str) -> list[str]:
        """List the paths at which two commits differ."""
        listing = self.git.fields("diff-tree", "-r", "-z", "--name-only", "--no-renames", one, other)
        return [self.relative(path) for path in listing]

    def entries(self, commit: str) -> dict[str, Entry]:
        """Return every tracked file, those outside the project's folder included."""
        entries = {}
        for line in self.git.fields("ls-tree", "-r", "-z", commit):
            about, path = line.split("\t", 1)
            mode, _type, name = about.split()
            entries[self.relative(path)] = Entry(mode, name)
        return entries

    def content(self, blob: str) -> bytes:
        return self.git.raw("cat-file", "blob", blob)

    def links_out(self, entries: dict[str, Entry]) -> list[str]:
        """List the entries that are links to something outside the repository."""
        links = {path: entry.object for path, entry in entries.items() if entry.mode == SYMLINK}
        return [path for path, blob in links.items() if leads_out(self.from_root(path), self.content(blob))]

    def commit(self, tree: str, parent: str | None, message: str) -> str:
        """Make a commit that is on no branch."""
        arguments = ["commit-tree", tree]
        if parent:
            arguments += ["-p", parent]
        return self.git(*arguments, stdin=message, env=self._identity)

    def keep(self, project: str, commit: str) -> None:
        """Give a commit a ref, so that git's clean-up leaves it alone while it is judged or waits."""
        self.git("update-ref", f"{_refs(project)}/{commit}", commit)

    def release(self, project: str, *, but: list[str | None]) -> None:
        """Delete the refs that `keep` has made, except those of some commits."""
        for lock in (self.common_dir / _refs(project)).glob("*.lock"):  # Only a dead git of ours can have left it.
            lock.unlink()
        for ref in self.git("for-each-ref", "--format=%(refname)", _refs(project)).split():
            if posixpath.basename(ref) not in but:
                self.git.maybe("update-ref", "-d", ref)

    @cached_property
    def _identity(self) -> dict[str, str]:
        """The variables that put our name on a commit, which are needed only where git has none for the user."""
        if self.git.maybe("-c", "user.useConfigOnly=true", "var", "GIT_COMMITTER_IDENT"):
            return {}
        return _FALLBACK_IDENTITY


def leads_out(link_from_root: str, target: bytes) -> bool:
    """Whether a link's target is absolute, above the repository's root, or in git's own folder."""
    joined = posixpath.join(posixpath.dirname(link_from_root), os.fsdecode(target))
    first_part = posixpath.normpath(joined).split("/")[0]
    return first_part in ("", "..", ".git")


def folder_problem(path: str) -> str | None:
    """Say what is plainly wrong with a project's path. It needs no git, so `status` can afford to ask."""
    folder = Path(os.path.realpath(path))
    shown = paths.shorten(path)
    if not os.path.isdir(folder):
        return f"The folder {shown} does not exist. Create it, or correct `path:` in the config."
    if os.path.isfile(folder / "HEAD") and os.path.isdir(folder / "objects"):
        return f"{shown} is a bare repository. Clone it, and set `path:` to the clone."
    if any(os.path.exists(each / ".git") for each in (folder, *folder.parents)):
        return None
    if folder == paths.claude_dir().resolve():  # A plain `git add` there would commit the login.
        return f"{shown} is not a git repository. `autoresearchd init {shown}` makes it one, without your login."
    return f"{shown} is not a git repository. Run `git init` there and commit, or correct `path:`."


def _locate(path: str) -> tuple[Path, Path]:
    """Find the root of the checkout, and the git folder that it shares with all worktrees."""
    if problem := folder_problem(path):
        raise Blocked(problem)
    git = Git(Path(path))
    try:
        found = git("rev-parse", "--path-format=absolute", "--git-common-dir", "--show-cdup")
    except GitError as error:
        cause = one_line(error.message, 400)
        raise Blocked(f"git cannot use {paths.shorten(path)}: {cause}. Repair it, or correct `path:`.") from None
    common_dir, _, way_up = found.rpartition("\n")  # The second has no line break, whatever the folders are called.
    if way_up.strip("./") or not common_dir:
        raise Blocked(
            f"{paths.shorten(path)} is not inside its repository's checkout. Correct `path:`, or, if git takes a "
            "worktree for bare, run `git config --worktree core.bare false` there."
        )
    root = Path(path).resolve() / way_up
    return root.resolve(), Path(common_dir)


def _refs(project: str) -> str:
    return f"refs/autoresearch/{paths.tag(project)}"
