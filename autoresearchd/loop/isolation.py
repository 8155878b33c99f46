"""The proof that the project's commands read the worktree: break its code, and see that they notice."""

from collections.abc import Callable
from contextlib import suppress

from autoresearchd.base.errors import Blocked
from autoresearchd.base.text import count
from autoresearchd.loop.job import Job
from autoresearchd.loop.runner import RunFailed, Runner, new_seed
from autoresearchd.stats.comparison import alike
from autoresearchd.workspace.toolchains import table
from autoresearchd.workspace.workspace import CommandFailed
from autoresearchd.workspace.worktrees import Worktree

_SOURCES = tuple(".py .go .rs .js .mjs .cjs .jsx .ts .mts .cts .tsx .c .cc .cpp .h .hpp .java .rb".split())
_SYNTAX_ERROR = b")( this line is a deliberate syntax error\n"


def verify(job: Job, commit: str, editable: list[str], constant: float | None) -> None:
    """`constant` is the reading of a metric that never varies, which need not run the code to depend on it."""

    def is_unmoved(place: Worktree) -> bool:
        try:
            # One failure could be a flaky test's, and so proves nothing.
            value = Runner(job.workspace, candidate_tries=2).sample("candidate", place, "metric", new_seed()).value
        except RunFailed:
            return False
        return constant is None or alike(value, constant)

    require_notice(job, commit, editable, is_unmoved, "The metric", "it still gave a reading")


def require_notice(
    job: Job, commit: str, editable: list[str], is_unmoved: Callable[[Worktree], bool], subject: str, symptom: str
) -> None:
    sources = [path for path in editable if path.endswith(_SOURCES)]
    if not sources:
        return
    job.progress.phase("measuring", "baseline: proving that the worktree is what is measured")
    with job.workspace.worktree("run-0000-b", commit, setup=False) as place:
        for file in (place.folder / path for path in sources):
            if file.is_file() and not file.is_symlink():
                file.write_bytes(_SYNTAX_ERROR + file.read_bytes())
        for command in job.project.setup:
            with suppress(CommandFailed):  # A build is meant to fail. What matters is whether the metric then does.
                job.workspace.check(place, command)
        _require_own_packages(job, place)
        if is_unmoved(place):
            raise Blocked(
                f"{subject} does not come from the worktree: with a syntax error in "
                f"{count(len(sources), 'source file')} "
                f"{symptom}. It probably runs your own checkout, through an editable install or a shared "
                "build folder. Install or build inside the worktree (`setup: [uv sync]`, or "
                "`PYTHONPATH=src` before the "
                "command). If it does not depend on that code, set `verify_isolation: false`."
            )


def _require_own_packages(job: Job, place: Worktree) -> None:
    if problem := table.isolation_problem(job.repository.root, place.root, list(job.workspace.linked)):
        raise Blocked(problem)
