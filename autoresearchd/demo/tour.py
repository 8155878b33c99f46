"""Running the demo, and saying what came of it."""

import os
import subprocess
import sys
import time
from pathlib import Path

from autoresearchd.base import locks, signals
from autoresearchd.base.errors import Failure
from autoresearchd.config.load import load
from autoresearchd.config.schema import Config, Project
from autoresearchd.daemon import control, tmux
from autoresearchd.demo.agent import DemoAgent
from autoresearchd.demo.stage import staged
from autoresearchd.gate import gate
from autoresearchd.log import wording
from autoresearchd.log.log import Log
from autoresearchd.log.project_log import ProjectLog
from autoresearchd.log.reader import Cursor, fold_experiments
from autoresearchd.log.situation import State
from autoresearchd.review import total
from autoresearchd.views import style
from autoresearchd.views.lines import Columns
from autoresearchd.views.panes.worker import Display
from autoresearchd.views.status import status
from autoresearchd.views.status.project import ProjectStatus
from autoresearchd.workspace.workspace import Workspace

_POLL_SECONDS = 0.1
_LAST_LOOK_SECONDS = 5  # For how long the finished session stays on the screen.

_INTRODUCTIONS = {
    DemoAgent.SCRIPTED: "The agent is scripted: it replays prepared patches, and no model is involved.",
    DemoAgent.CLAUDE: "The agent is Claude Code, with your login.",
}


def main(agent: DemoAgent) -> None:
    tmux.require_installed()
    signals.raise_on_end()
    _introduce(agent)
    with staged(agent) as config_file:
        config = load(config_file)
        log = Log()
        workspaces = [Workspace(config, config_file, project) for project in config.projects]
        first_commits = [workspace.tip() for workspace in workspaces]
        endings = _run_daemon(config_file, config, log)
        for workspace, first, ending in zip(workspaces, first_commits, endings, strict=True):
            _require_finished(config, log, workspace.project, ending)
            _print_merges(workspace, ProjectLog(log, workspace.project.name), first)


def _introduce(agent: DemoAgent) -> None:
    screen = style.console()
    screen.print("Speeding up a small word counter, in a temporary home.")
    screen.print(_INTRODUCTIONS[agent])
    screen.print("Beside it, a sweep searches for a Bloom filter's best parameters.")
    screen.print("The daemon, worktrees, measurements and verdicts are real.\n")


def _run_daemon(config_file: Path, config: Config, log: Log) -> list[ProjectStatus]:
    """Run the daemon until no project can go on, and return how each has ended."""
    try:
        control.start(config_file)
        return _watch(config, log)
    finally:
        control.stop()


def _watch(config: Config, log: Log) -> list[ProjectStatus]:
    """Show the session on a terminal. Without one, or once the user has left it, print the log."""
    screen = style.console()
    columns = Columns(screen, [], [project.name for project in config.projects])
    cursor = Cursor()
    client = _attach_if_possible()
    while True:
        now = status.gather(config, log)
        is_over = _is_over(config, log, now.projects)
        if is_over and client:
            _end_after_last_look(client)
        if not _is_attached(client):
            for row in fold_experiments(cursor.advance()):
                screen.print(columns.line(row))
        if is_over:
            return now.projects
        if not now.daemon.running:
            raise Failure("The demo's daemon has ended. Run the demo again.")
        time.sleep(_POLL_SECONDS)


def _attach_if_possible() -> subprocess.Popen[bytes] | None:
    """Start a tmux client, if there is a terminal that can show one."""
    has_terminal = sys.stdin.isatty() and style.console().is_terminal
    is_dumb = os.environ.get("TERM", "dumb") == "dumb"
    if not has_terminal or is_dumb:
        return None
    return subprocess.Popen(control.attach_command(""))


def _is_attached(client: subprocess.Popen[bytes] | None) -> bool:
    return client is not None and client.poll() is None


def _end_after_last_look(client: subprocess.Popen[bytes]) -> None:
    locks.wait_until(lambda: not _is_attached(client), _LAST_LOOK_SECONDS)
    control.stop()
    client.wait()


def _is_over(config: Config, log: Log, statuses: list[ProjectStatus]) -> bool:
    projects = zip(config.projects, statuses, strict=True)
    return all(_has_ended(config, log, project, now.state) for project, now in projects)


def _has_ended(config: Config, log: Log, project: Project, state: State) -> bool:
    if state in (State.DONE, State.BLOCKED):
        return True
    is_gate_closed = bool(gate.reasons(config, log.history(), project))
    return is_gate_closed and not log.past(project.name).open


def _require_finished(config: Config, log: Log, project: Project, ending: ProjectStatus) -> None:
    """Raise Failure unless the project is done, or has won something before its money ran out."""
    if ending.state == State.DONE:
        return
    if log.past(project.name).kept and gate.is_out_of_money(config, log.history(), project.agent):
        return
    raise Failure(f"The demo could not finish. {ending.detail}")


def _print_merges(workspace: Workspace, log: ProjectLog, first: str) -> None:
    """List the commits that came after `first`, and measure what they gain together."""
    screen = style.console()
    last = workspace.tip()
    if last == first:
        screen.print(f"\nNothing was merged in {log.name}.")
        return
    commits = workspace.repository.git("log", "--reverse", "--format=  %h %s", f"{first}..{last}")
    screen.print(style.text((f"\nMerged in {log.name}:", "bold")))
    screen.print(style.text(commits))
    screen.print(style.text(("First commit against last, measured afresh:", "bold")))
    screen.print(f"  {_measure_total(workspace, log)}")


def _measure_total(workspace: Workspace, log: ProjectLog) -> str:
    measured = total.update(workspace.project, log, Display(), lambda: workspace, wanted=True)
    assert measured
    if measured.metric:
        return wording.evidence(measured.metric)
    return measured.detail
