"""Running the demo, and saying what came of it."""

import os
import subprocess
import sys
import time

from autoresearchd.config.load import load
from autoresearchd.daemon import control, tmux
from autoresearchd.demo.stage import staged
from autoresearchd.ledger import wording
from autoresearchd.ledger.log import Ledger
from autoresearchd.loop import total
from autoresearchd.loop.job import Job
from autoresearchd.loop.progress import Progress
from autoresearchd.state import locks, signals
from autoresearchd.state.errors import Failure
from autoresearchd.views import status, style
from autoresearchd.views.lines import Columns
from autoresearchd.views.worker import Display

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
    screen.print(f"{_INTRODUCTIONS[agent]}\nThe daemon, worktrees, measurements and verdicts are real.\n")
    with staged(agent) as config_file:
        config = load(config_file)
        (project,) = config.projects
        job = Job(config, config_file, project, Ledger(), Progress(project.name, Display()))
        first = job.workspace.tip()
        try:
            control.start(config_file)
            ending = _watch(job)
        finally:
            control.stop()
        if ending.state != "done" and not (job.past.kept and ending.detail.startswith("budget")):
            raise Failure(f"The demo could not finish. {ending.detail}")
        _conclude(job, first)


def _watch(job: Job) -> status.ProjectStatus:
    """Show the session on a terminal. Without one, or once the user has left it, print the log."""
    screen, printed = style.console(), 0
    on_terminal = sys.stdin.isatty() and screen.is_terminal and os.environ.get("TERM", "dumb") != "dumb"
    client = subprocess.Popen(control.attach_command("")) if on_terminal else None
    while True:
        now = status.gather(job.config, job.ledger)
        project = now.projects[0]
        is_over = project.state in ("done", "blocked") or (not now.gate.open and not job.past.open)
        if is_over and client:
            locks.wait_until(lambda: client.poll() is not None, _LAST_LOOK)
            control.stop()
            client.wait()
        if client is None or client.poll() is not None:
            for row in job.past.recent[printed:]:
                screen.print(Columns(screen, [row]).line(row))
                printed += 1
        if is_over:
            return project
        if not now.daemon.running:
            raise Failure("The demo's daemon has ended. Run the demo again.")
        time.sleep(0.1)


def _conclude(job: Job, first: str) -> None:
    screen, last = style.console(), job.workspace.tip()
    if last == first:
        screen.print("\nNothing was merged.")
        return
    screen.print(style.text(("\nMerged into main:", "bold")))
    screen.print(style.text(job.repository.git("log", "--reverse", "--format=  %h %s", f"{first}..{last}")))
    screen.print(style.text(("\nFirst commit against last, measured afresh:", "bold")))
    screen.print("  " + wording.evidence(total.measure(job, first, last)))
