"""Having git make a worktree, however the user's repository is set up."""

from pathlib import Path

from autoresearchd.git import filters
from autoresearchd.git.command import Git
from autoresearchd.git.repository import Repository

# Every file is checked out and listed, however the user's own checkout is set up.
_EVERY_FILE = ("-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false", "-c", "core.ignoreStat=false")

# Git reads this only under `extensions.worktreeConfig`, and then each worktree of a bare repository has to say so.
_OWN_SETTINGS = "[core]\nbare = false\nsparseCheckout = false\n"


def options(repository: Repository) -> tuple[str, ...]:
    """The options of every git command that reads or writes the files of a worktree."""
    return (*_EVERY_FILE, *filters.run_in_checkout(repository.filters, repository.root))


def add(repository: Repository, root: Path, commit: str) -> None:
    with repository.worktrees_lock():
        repository.git("worktree", "add", "--quiet", "--no-checkout", "--detach", str(root), commit)
    record = record_of(repository, root)
    with (record / "config.worktree").open("a") as file:
        file.write(_OWN_SETTINGS)
    _share_state_of_filters(repository, record)
    git = Git(root, (*options(repository), f"--git-dir={record}", f"--work-tree={root}"))
    git("read-tree", "--reset", "-u", commit)


def record_of(repository: Repository, root: Path) -> Path:
    """Locate the folder in which git keeps a worktree's HEAD and index."""
    return repository.common_dir / "worktrees" / root.name


def _share_state_of_filters(repository: Repository, record: Path) -> None:
    """A project's own `git status` runs the filters too. git-crypt then looks for its folder in the record."""
    for name in {each.name for each in repository.filters}:
        state = repository.common_dir / name
        if name == state.name and state.is_dir() and not (record / name).exists():
            (record / name).symlink_to(state)
