"""Running the demo, and telling what happens in it."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from rich.console import Console
from rich.live import Live

from autoresearchd.base import locks, signals
from autoresearchd.base.errors import Failure
from autoresearchd.base.text import count, one_line
from autoresearchd.config.load import load
from autoresearchd.config.schema import Config
from autoresearchd.daemon import control, tmux
from autoresearchd.demo import narration
from autoresearchd.demo.agent import DemoAgent
from autoresearchd.demo.stage import staged
from autoresearchd.gate import gate
from autoresearchd.log.log import Log
from autoresearchd.log.reader import Cursor, fold_experiments
from autoresearchd.log.situation import State
from autoresearchd.views import style
from autoresearchd.views.status import status
from autoresearchd.views.status.project import ProjectStatus
from autoresearchd.workspace.workspace import Workspace

_POLL_SECONDS = 0.25
_LAST_LOOK_SECONDS = 5  # For how long the finished session stays on the screen.

_INTRODUCTIONS = {
    DemoAgent.SCRIPTED: "The agent and the probes are scripted: both are prepared, and no model runs.",
    DemoAgent.CLAUDE: "The agent is Claude Code, with your login.",
}


def main(agent: DemoAgent, *, attach: bool) -> None:
    tmux.require_installed()
    signals.raise_on_end()
    screen = style.console()
    if attach and not _can_show_tmux(screen):
        raise Failure("`--attach` needs a terminal that can show tmux.")
    _introduce(screen, agent)
    with staged(agent) as config_file:
        config = load(config_file)
        log = Log()
        workspace = Workspace(config, config_file, config.projects[0])
        first_commit = workspace.tip()
        ending = _run_daemon(screen, config_file, config, log, attach=attach)
        _require_finished(config, log, ending)
        _print_merges(screen, workspace, first_commit, ending)


def _can_show_tmux(screen: Console) -> bool:
    is_dumb = os.environ.get("TERM", "dumb") == "dumb"
    return sys.stdin.isatty() and screen.is_terminal and not is_dumb


def _introduce(screen: Console, agent: DemoAgent) -> None:
    screen.print("An agent tries to speed up a small word counter, in a temporary home.")
    screen.print("The daemon tests each change, times it, and probes a winner: old and new code")
    screen.print("must give the same output, also on inputs that no test has.")
    screen.print()
    screen.print(_INTRODUCTIONS[agent], style="bold")
    screen.print("The daemon, the timings and the verdicts are real.")
    screen.print("The benchmark is noisy on purpose: it draws inputs of varying size.")


def _run_daemon(screen: Console, config_file: Path, config: Config, log: Log, *, attach: bool) -> ProjectStatus:
    """Run the daemon until the project cannot go on, and return how it has ended."""
    try:
        control.start(config_file)
        if attach:
            _show_session(config, log)
        return _narrate(screen, config, log)
    finally:
        control.stop()


def _show_session(config: Config, log: Log) -> None:
    """Show the tmux session until the project has ended, or the user leaves it."""
    client = subprocess.Popen(control.attach_command(""))

    def has_left() -> bool:
        return client.poll() is not None

    for _ in _looks(config, log):
        if has_left():
            return
    locks.wait_until(has_left, _LAST_LOOK_SECONDS)
    client.terminate()
    client.wait()


def _narrate(screen: Console, config: Config, log: Log) -> ProjectStatus:
    """Tell each experiment as it ends. On a terminal, a last line says what is going on."""
    cursor = Cursor()
    with Live(console=screen, auto_refresh=False, transient=True) as footer:
        for now in _looks(config, log):
            for row in fold_experiments(cursor.advance()):
                screen.print(*narration.tell(row), sep="\n")
            phase = style.text(style.coloured(now.state), "  ", (one_line(now.detail), "dim"))
            footer.update(style.text("\n") + style.cut(phase, screen.width), refresh=True)
    return now


def _looks(config: Config, log: Log) -> Iterator[ProjectStatus]:
    """Yield the project's status again and again. The last is that with which it has ended."""
    while True:
        now = status.gather(config, log)
        [project] = now.projects
        has_ended = _has_ended(config, log, project)
        yield project
        if has_ended:
            return
        if not now.daemon.running:
            raise Failure("The demo's daemon has ended. Run the demo again.")
        time.sleep(_POLL_SECONDS)


def _has_ended(config: Config, log: Log, now: ProjectStatus) -> bool:
    if now.state in (State.DONE, State.BLOCKED):
        return True
    is_gate_closed = bool(gate.reasons(config, log.history(), config.projects[0]))
    return is_gate_closed and not log.past(now.name).open


def _require_finished(config: Config, log: Log, ending: ProjectStatus) -> None:
    """Raise Failure unless the project is done, or has won something before its money ran out."""
    if ending.state == State.DONE:
        return
    if ending.kept and gate.is_out_of_money(config, log.history(), config.projects[0].agent):
        return
    raise Failure(f"The demo could not finish. {ending.detail}")


def _print_merges(screen: Console, workspace: Workspace, first_commit: str, ending: ProjectStatus) -> None:
    commits = workspace.repository.git("log", "--reverse", "--format=   %h %s", f"{first_commit}..{workspace.tip()}")
    tries = count(ending.experiments, "experiment")
    if commits:
        screen.print(style.text((f"\nOn the branch after {tries}:\n", "bold"), commits))
    else:
        screen.print(style.text((f"\nNothing was merged in {tries}.", "bold")))
    screen.print("\nTo try a repository of yours: autoresearchd init PATH")
