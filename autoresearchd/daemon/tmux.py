"""Our session on the user's default tmux server. Targets are always ids, since names match by prefix."""

import os
import shutil
import subprocess
from dataclasses import dataclass

from libtmux import Server

from autoresearchd.base import environment, paths, system
from autoresearchd.base.errors import Failure
from autoresearchd.base.text import one_line
from autoresearchd.daemon.service import inside

SESSION = "autoresearch"

_MARK_OPTION = "@autoresearchd"  # A session option: tells our session from one that merely has its name.
_SESSION_OPTIONS = {"destroy-unattached": "off", "base-index": "0", "renumber-windows": "on"}
_STATUS_LINE_OPTIONS = {"status-left-length": "20", "status-right": ""}  # The windows need the room.
_WINDOW_OPTIONS = {"remain-on-exit": "on", "allow-rename": "off", "automatic-rename": "off"}

_SESSION_FORMAT = "#{session_id} #{" + _MARK_OPTION + "}"
_IS_OUR_PANE = "#{m:* -m autoresearchd pane *,#{pane_start_command}}"  # The user may open others in our session.
_PANE_FORMAT = "#{window_id} #{pane_id} #{pane_pid} #{pane_dead} " + _IS_OUR_PANE + " #{" + _MARK_OPTION + "}"

_SIZE_UNTIL_ATTACHED = ["-x", "200", "-y", "50"]
_SUMMARY_WIDTH = "30%"
_MESSAGE_MS = "5000"
_LONGEST_TEXT = 300
_MOST_BYTES = 14_000  # tmux refuses a command line of 16 KB.

Command = list[str]


@dataclass(frozen=True)
class Pane:
    window: str
    id: str
    pid: int
    dead: bool


def require_installed() -> None:
    if not shutil.which("tmux"):
        raise Failure(f"tmux is not installed. Install tmux 3.2 or later: {system.how_to_install('tmux')}.")


class Session:
    def __init__(self, session_id: str) -> None:
        self.id = session_id

    @classmethod
    def find(cls) -> "Session | None":
        ours = _mark()
        for line in _tmux(["list-sessions", "-F", _SESSION_FORMAT], check=False):
            session_id, _, mark = line.partition(" ")
            if mark == ours:
                return cls(session_id)
        return None

    @classmethod
    def create(cls, name: str, command: Command) -> "Session":
        """Make the session, with a first window that has this name and runs this command."""
        session = cls(_new_session(name, command))
        commands = [["move-window", "-r", "-t", session.id]]  # Renumbers the first window from our `base-index`.
        for option, value in _STATUS_LINE_OPTIONS.items():
            commands.append(["set-option", "-t", session.id, option, value])
        _tmux(*commands)
        return session

    def panes(self) -> list[Pane]:
        """Our panes in all its windows. There are none if the session has gone."""
        ours = _mark()
        panes = []
        for line in _tmux(["list-panes", "-s", "-t", self.id, "-F", _PANE_FORMAT], check=False):
            match line.split():
                case [window, pane, pid, dead, "1", mark] if mark == ours:  # A new server gives out the ids again.
                    panes.append(Pane(window, pane, int(pid), dead == "1"))
        return panes

    def add_windows(self, windows: list[tuple[str, Command]], *, first: bool = False) -> list[str]:
        """Add a window for each name and command, at the end or with `first` at the start. Returns their ids.

        Many are made in one call, since each process that has started slows down the calls that follow.
        """
        batches: list[list[Command]] = []
        for name, command in windows:
            if not batches or not _has_room(batches[-1], command):
                batches.append([])
            batches[-1] += self._new_window_commands(name, command, first=first)
        ids = []
        for batch in batches:
            ids += _tmux(*batch)
        return ids

    def socket(self) -> str:
        return _tmux(["display-message", "-p", "-t", self.id, "#{socket_path}"])[0]

    def say(self, message: str) -> None:
        """Show a message in the status line of everyone who is attached."""
        text = _literal(message).replace("%", "%%")  # A message goes through strftime, too.
        for client in _tmux(["list-clients", "-t", self.id, "-F", "#{client_name}"], check=False):
            _tmux(["display-message", "-c", client, "-d", _MESSAGE_MS, "--", text], check=False)

    def _new_window_commands(self, name: str, command: Command, *, first: bool) -> list[Command]:
        if first:
            side = "-b"
            end = f"{self.id}:^"
        else:
            side = "-a"
            end = f"{self.id}:$"
        new = ["new-window", "-d", side, "-t", end, "-c", "/", "-P", "-F", "#{window_id}"]
        new += ["-n", _literal(name), "--", *command]
        return [new, *_window_option_commands(end)]  # By then, the window at that end is the new one.


def keep_after_exit(window: str) -> None:
    """Make a window keep its panes when their programs end, and keep its name."""
    _tmux(*_window_option_commands(window))


def split_off_summary(window: str, command: Command) -> None:
    split = ["split-window", "-d", "-h", "-l", _SUMMARY_WIDTH, "-t", window, "-c", "/"]
    split += ["-P", "-F", "#{pane_id}", "--", *command]
    pane = _tmux(split)[0]
    # Left alone, tmux shares out added or lost columns evenly.
    resize = f"resize-pane -t {pane} -x {_SUMMARY_WIDTH}"
    _tmux(["set-hook", "-w", "-t", window, "window-resized", resize], check=False)  # tmux 3.2 lacks this hook.


def respawn(pane: Pane) -> None:
    _tmux(["respawn-pane", "-k", "-t", pane.id])


def rename(window: str, name: str) -> None:
    _tmux(["rename-window", "-t", window, "--", _literal(name)], check=False)


def close(pane: Pane) -> None:
    """Close a pane of ours. Its window and the session go with their last pane, and else are left to the user."""
    as_usual = [["set-option", "-w", "-u", "-t", pane.window, option] for option in _WINDOW_OPTIONS]
    as_usual.append(["set-hook", "-w", "-u", "-t", pane.window, "window-resized"])  # Last, as tmux 3.2 refuses it.
    _tmux(["kill-pane", "-t", pane.id], *as_usual, check=False)


def _new_session(name: str, command: Command) -> str:
    """Make the session and return its id. It is marked as ours in the same call, so that no crash can part the two."""
    new = ["new-session", "-d", "-s", SESSION, "-n", _literal(name), "-c", "/", *_SIZE_UNTIL_ATTACHED]
    new += ["-P", "-F", "#{session_id}", "--", *command]
    commands = [new, ["set-option", _MARK_OPTION, _mark()]]
    for option, value in _SESSION_OPTIONS.items():
        commands.append(["set-option", option, value])
    done = _run_starting_server(["tmux", *_joined(*commands)])
    if "duplicate session" in done.stderr:
        raise Failure(
            f"A tmux session that is not this daemon's is called {SESSION}. Rename it with `tmux rename-session`."
        )
    if done.returncode:
        raise Failure(
            f"tmux made no session: {one_line(done.stderr)}. It needs 3.2 or later, with `exit-unattached` off."
        )
    return done.stdout.split()[0]


def _run_starting_server(command: Command) -> subprocess.CompletedProcess[str]:
    """Run a command that may start the server, which keeps its environment and cgroup for all the user's sessions."""
    if escape := inside.escape():
        done = _run_without_keys(escape + command)
        if done.returncode == 0 or Session.find():
            return done
    return _run_without_keys(command)  # A server inside the service is spared too, by the unit's KillMode.


def _run_without_keys(command: Command) -> subprocess.CompletedProcess[str]:
    env = environment.without_keys(os.environ)
    return subprocess.run(
        command, env=env, cwd="/", stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False
    )


def _window_option_commands(window: str) -> list[Command]:
    return [["set-option", "-w", "-t", window, option, value] for option, value in _WINDOW_OPTIONS.items()]


def _has_room(batch: list[Command], command: Command) -> bool:
    roughly_as_sent = repr([batch, command]).encode()
    return len(roughly_as_sent) <= _MOST_BYTES


def _tmux(*commands: Command, check: bool = True) -> list[str]:
    """Run commands in one call of tmux, and return the lines that they print."""
    # Not libtmux's own listings: a line break in the name of any of the user's windows breaks them.
    result = Server().cmd(*_joined(*commands))
    if check and result.returncode:
        raise Failure(f"`tmux {commands[0][0]}` failed: {one_line(' '.join(result.stderr))}")
    return result.stdout


def _joined(*commands: Command) -> list[str]:
    words: list[str] = []
    for command in commands:
        if words:
            words.append(";")
        words += [_escaped(word) for word in command]
    return words


def _escaped(word: str) -> str:
    if word.endswith(";"):  # tmux would take that for the end of the command.
        return word.removesuffix(";") + "\\;"
    return word


def _literal(text: str) -> str:
    """Escape a name or a message, in which `#(…)` would run a command and `#{…}` would expand."""
    return one_line(text, _LONGEST_TEXT).replace("#", "##")


def _mark() -> str:
    """What `_MARK_OPTION` holds in our session. Each state folder has its own."""
    return paths.tag("session")
