"""Running the demo, and saying what came of it."""

import os
import subprocess
import sys
import time

from autoresearchd.base import locks, signals
from autoresearchd.base.errors import Failure
from autoresearchd.config.load import load
from autoresearchd.config.schema import Config
from autoresearchd.daemon import control, tmux
from autoresearchd.demo.stage import staged
from autoresearchd.gate import gate
from autoresearchd.log import wording
from autoresearchd.log.log import Log
from autoresearchd.log.project_log import ProjectLog
from autoresearchd.log.reader import Cursor, fold_experiments
from autoresearchd.review import total
from autoresearchd.views import style
from autoresearchd.views.lines import Columns
from autoresearchd.views.panes.worker import Display
from autoresearchd.views.status import status
from autoresearchd.views.status.project import ProjectStatus
from autoresearchd.workspace.workspace import Workspace

_LAST_LOOK = 5  # Seconds for which the finished session stays on the screen.

_INTRODUCTIONS = {
    "scripted": "The agent is scripted: it replays prepared patches, and no model is involved.",
    "claude": "The agent is Claude Code, with your login.",
}


def main(agent: str) -> None:
    tmux.require_installed()
    signals.raise_on_end()
    screen = style.console()
    screen.print("Speeding up a small word counter, in a temporary home.")
    screen.print(f"{_INTRODUCTIONS[agent]}\nBeside it, a sweep searches for a Bloom filter's best parameters.")
    screen.print("The daemon, worktrees, measurements and verdicts are real.\n")
    with staged(agent) as config_file:
        config, log = load(config_file), Log()
        workspaces = [Workspace(config, config_file, each) for each in config.projects]
        firsts = [workspace.tip() for workspace in workspaces]
        try:
            control.start(config_file)
            endings = _watch(config, log)
        finally:
            control.stop()
        for workspace, first, ending in zip(workspaces, firsts, endings, strict=True):
            own_log = ProjectLog(log, workspace.project.name)
            is_out_of_money = gate.is_out_of_money(config, log.history(), workspace.project.agent)
            if ending.state != "done" and not (own_log.past.kept and is_out_of_money):
                raise Failure(f"The demo could not finish. {ending.detail}")
            _conclude(workspace, own_log, first)


def _watch(config: Config, log: Log) -> list[ProjectStatus]:
    """Show the session on a terminal. Without one, or once the user has left it, print the log."""
    screen, cursor = style.console(), Cursor()
    on_terminal = sys.stdin.isatty() and screen.is_terminal and os.environ.get("TERM", "dumb") != "dumb"
    client = subprocess.Popen(control.attach_command("")) if on_terminal else None
    columns = Columns(screen, [], [project.name for project in config.projects])
    while True:
        now = status.gather(config, log)
        is_over = all(
            each.state in ("done", "blocked")
            or (gate.reasons(config, log.history(), project) and not log.past(each.name).open)
            for each, project in zip(now.projects, config.projects, strict=True)
        )
        if is_over and client:
            locks.wait_until(lambda: client.poll() is not None, _LAST_LOOK)
            control.stop()
            client.wait()
        if client is None or client.poll() is not None:
            for row in fold_experiments(cursor.advance()):
                screen.print(columns.line(row))
        if is_over:
            return now.projects
        if not now.daemon.running:
            raise Failure("The demo's daemon has ended. Run the demo again.")
        time.sleep(0.1)


def _conclude(workspace: Workspace, log: ProjectLog, first: str) -> None:
    screen, last = style.console(), workspace.tip()
    if last == first:
        screen.print(f"\nNothing was merged in {log.name}.")
        return
    screen.print(style.text((f"\nMerged in {log.name}:", "bold")))
    screen.print(style.text(workspace.repository.git("log", "--reverse", "--format=  %h %s", f"{first}..{last}")))
    screen.print(style.text(("First commit against last, measured afresh:", "bold")))
    found = total.update(workspace.project, log, Display(), lambda: workspace, wanted=True)
    assert found
    screen.print("  " + (wording.evidence(found.metric) if found.metric else found.detail))
