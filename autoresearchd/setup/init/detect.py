"""What `init` proposes for a folder: from another tool's files if it has them, and else from its toolchain."""

from autoresearchd.base.errors import Failure
from autoresearchd.exchange import importing
from autoresearchd.exchange.other_tools.layouts import ToolFiles
from autoresearchd.git.repository import Repository
from autoresearchd.setup.init import pi_layout, suite_files, training_layout
from autoresearchd.setup.init.answers import Answers, Found
from autoresearchd.setup.terminal import say
from autoresearchd.workspace.toolchains import table
from autoresearchd.workspace.toolchains.project_files import ProjectFiles
from autoresearchd.workspace.toolchains.toolchain import ProposedKeys


def propose(repository: Repository, theirs: ToolFiles, *, needs_metric: bool) -> Found:
    """Say what kind of project this is, and propose answers. Other tools' files serve only where a metric is needed."""
    default_branch = repository.default_branch()
    if needs_metric:
        found = _from_other_tool(repository, theirs, default_branch)
        if found is not None:
            return found
    return _from_toolchain(repository, default_branch, needs_metric=needs_metric)


def _from_other_tool(repository: Repository, theirs: ToolFiles, default_branch: str) -> Found | None:
    branch = _their_branch(repository, theirs, default_branch)
    files = ProjectFiles(repository, repository.tip(branch))
    found = pi_layout.propose(files, theirs, branch) or training_layout.propose(files, branch)
    if found is None:
        return None
    if branch != default_branch:
        found.answers.further["branch"] = branch
    if not found.answers.metric:
        _take_logged_metric(found.answers, theirs)
    return found


def _their_branch(repository: Repository, theirs: ToolFiles, default_branch: str) -> str:
    """Find the branch that the other tool worked on. It has that tool's wins, and often its files."""
    head = repository.git.maybe("symbolic-ref", "-q", "HEAD") or ""
    current = head.removeprefix("refs/heads/")
    if not current or not repository.find_tip(current):
        return default_branch
    if current.startswith("autoresearch/"):
        return current
    if _has_script(repository, theirs, current) and not _has_script(repository, theirs, default_branch):
        return current
    return default_branch


def _has_script(repository: Repository, theirs: ToolFiles, branch: str) -> bool:
    """Is the other tool's measuring script committed on this branch?"""
    script = theirs.find("measure.sh")
    if script is None or not script.is_relative_to(theirs.folder):
        return False
    return script.relative_to(theirs.folder).as_posix() in repository.entries(repository.tip(branch))


def _take_logged_metric(answers: Answers, theirs: ToolFiles) -> None:
    for log in theirs.logs:
        try:
            runs = importing.read(log)
        except Failure:
            continue  # The script's output can tell too.
        if runs.metric_name:
            answers.metric = runs.metric_name
            answers.direction = str(runs.direction)
            return


def _from_toolchain(repository: Repository, branch: str, *, needs_metric: bool) -> Found:
    files = ProjectFiles(repository, repository.tip(branch))
    proposal = table.propose(files)
    say(_describe(proposal, branch))
    for note in proposal.notes:
        say(note)
    answers = Answers(
        benchmarks=proposal.benchmarks,
        scope=proposal.scope,
        setup=proposal.setup,
        copy=proposal.copy,
        link=proposal.link,
    )
    if needs_metric and proposal.suite:
        say(f"It has benchmarks, which `{proposal.suite.command}` runs. They are the metric.")
        answers.suite = proposal.suite.tool.value
        answers.metric_command = proposal.suite.command
        answers.frozen = suite_files.to_freeze(files, proposal.suite.sources)
    return Found(answers)


def _describe(proposal: ProposedKeys, branch: str) -> str:
    if not proposal.toolchain:
        return f"Found no {table.names()} project on {branch}."
    if not proposal.benchmarks:
        return f"Found a {proposal.toolchain} project on {branch}, with no tests."
    return f"Found a {proposal.toolchain} project on {branch}."
