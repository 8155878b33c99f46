"""The whole of `status`, with what git and the transcripts have to add to the files' account."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from threading import Thread
from typing import TYPE_CHECKING

from autoresearchd.base.errors import Failure
from autoresearchd.config.schema import Config, Project
from autoresearchd.git import merges
from autoresearchd.git.repository import Repository
from autoresearchd.log.log import Log
from autoresearchd.log.project_log import ProjectLog
from autoresearchd.worker.winners import catching_up
from autoresearchd.workspace import sandbox

if TYPE_CHECKING:
    from autoresearchd.views.status.status import Status


def gather(config: Config, log: Log, config_error: str | None = None) -> "Status":
    """Let the log catch up with each branch, and then collect all that `status` shows."""
    # Waiting for git and the sandbox takes about as long as loading the rest of `status`.
    with _meanwhile(partial(_try_sandbox, config)), _meanwhile(_load_the_rest):
        unpushed = {project.name: _ask_git(project, ProjectLog(log, project.name)) for project in config.projects}

    from autoresearchd.views.status import status

    now = status.gather(config, log, config_error)
    for project, shown in zip(config.projects, now.projects, strict=True):
        shown.unpushed = unpushed[project.name]
        past = log.past(project.name)
        if project.learns_from_transcripts and past.frictions.in_force():
            from autoresearchd.views.status import follow_ups  # Few need it, and it is slow to load.

            follow_ups.add_to(shown, project, past)
    return now


@contextmanager
def _meanwhile(work: Callable[[], None]) -> Iterator[None]:
    thread = Thread(target=work, daemon=True)
    thread.start()
    yield
    thread.join()


def _try_sandbox(config: Config) -> None:
    if config.sandbox:
        sandbox.problem()  # It remembers the answer.


def _load_the_rest() -> None:
    import_module("autoresearchd.views.status.status_text")


def _ask_git(project: Project, log: ProjectLog) -> int | None:
    """Bring the log up to date, and return how many merges are unpushed, or None if git cannot say."""
    if not (log.past.wins or log.past.tear):
        return 0
    try:
        repository = Repository(project.path)
        catching_up.catch_up_if_idle(project, repository, log)
        return _count_unpushed(project, repository, log.past.kept)
    except (Failure, OSError):
        return None


def _count_unpushed(project: Project, repository: Repository, kept: int) -> int:
    """Count the project's merges that no remote has, as far as the last fetch or push can tell."""
    if not kept:
        return 0
    if not repository.has_remote():
        return kept
    refs = [f"refs/heads/{repository.branch_of(project)}"]
    if project.has_own_branch:
        refs = ["--ignore-missing", *refs, f"refs/heads/{repository.users_branch(project)}"]
    local = merges.among(repository, project.name, *refs, "--not", "--remotes").on_branch
    if not local:
        return 0
    # The branches that `finalize` makes hold copies.
    pushed = merges.among(repository, project.name, "--remotes=*/autoresearch*", "--not", *refs).on_branch
    return min(len(local.keys() - pushed.keys()), kept)
