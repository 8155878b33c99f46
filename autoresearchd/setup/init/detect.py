"""What `init` proposes for a folder: from another tool's files if it has them, and else from its stack."""

from contextlib import suppress

from autoresearchd.base.errors import Failure
from autoresearchd.exchange import importing
from autoresearchd.exchange.other_tools.layouts import Theirs
from autoresearchd.git.repository import Repository
from autoresearchd.setup.init import pi_layout, training_layout
from autoresearchd.setup.init.answers import Answers, Found
from autoresearchd.setup.terminal import say
from autoresearchd.workspace.toolchains import table
from autoresearchd.workspace.toolchains.project_files import ProjectFiles


def propose(repository: Repository, theirs: Theirs, mode: str) -> Found:
    usual = repository.default_branch()
    branch = _their_branch(repository, theirs, usual) or usual
    files = ProjectFiles(repository, repository.tip(branch))
    found = None
    if mode in ("", "improve"):
        found = pi_layout.propose(files, theirs, branch) or training_layout.propose(files, branch)
    if found is None:
        return Found(_of_stack(ProjectFiles(repository, repository.tip(usual)), usual))
    if branch != usual:
        found.answers.further["branch"] = branch
    if not found.answers.metric:
        found.answers.metric, found.answers.direction = _logged_metric(theirs)
    return found


def _their_branch(repository: Repository, theirs: Theirs, usual: str) -> str | None:
    """Those tools work on a branch of their own, which has their wins, and often their files."""
    current = (repository.git.maybe("symbolic-ref", "-q", "HEAD") or "").removeprefix("refs/heads/")
    if not current or not repository.find_tip(current):
        return None
    script = theirs.find("measure.sh")
    path = script.relative_to(theirs.folder).as_posix() if script and script.is_relative_to(theirs.folder) else ""
    has_script = [path in repository.entries(repository.tip(branch)) for branch in (current, usual)] if path else []
    return current if current.startswith("autoresearch/") or has_script == [True, False] else None


def _logged_metric(theirs: Theirs) -> tuple[str, str]:
    for log in theirs.logs:
        with suppress(Failure):  # The script's output can tell too.
            if (runs := importing.read(log)).metric_name:
                return runs.metric_name, runs.direction
    return "", ""


def _of_stack(files: ProjectFiles, branch: str) -> Answers:
    found = table.propose(files)
    kind = f"a {found.toolchain} project" if found.toolchain else "no Python, Go, Node or Rust project"
    say(f"Found {kind} on {branch}{', with no tests' if found.toolchain and not found.benchmarks else ''}.")
    for note in found.notes:
        say(note)
    answers = Answers(benchmarks=found.benchmarks, scope=found.scope, setup=found.setup, copy=found.copy)
    answers.link, answers.further = found.link, {"worktree_dir": found.worktree_dir}
    return answers
