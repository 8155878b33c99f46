"""Our session on the user's default tmux server. Targets are always ids, since names match by prefix."""

import os
import shutil
import subprocess
from dataclasses import dataclass

from libtmux import Server

from autoresearchd.base import environment, paths
from autoresearchd.base.errors import Failure
from autoresearchd.base.text import one_line
from autoresearchd.daemon import service

SESSION = "autoresearch"

_OURS = "@autoresearchd"  # A session option: tells our session from one that merely has its name.
_SUMMARY_WIDTH = "30%"
_STATUS_LINE = {"status-left-length": "20", "status-right": ""}  # The windows need the room.
_MESSAGE_MS = "5000"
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
        raise Failure(
            "tmux is not installed. Install tmux 3.2 or later: `sudo apt install tmux` or `brew install tmux`."
        )


class Session:
    def __init__(self, session_id: str) -> None:
        self.id = session_id

    @classmethod
    def find(cls) -> "Session | None":
        mark = _mark()
        listing = _tmux(["list-sessions", "-F", f"#{{session_id}} #{{{_OURS}}}"], check=False)
        return next((cls(line.split()[0]) for line in listing if line.endswith(" " + mark)), None)

    @classmethod
    def create(cls, name: str, command: Command) -> "Session":
        """The session with its first window. It is marked as ours in the same call, so no crash can part the two."""
        new = ["new-session", "-d", "-s", SESSION, "-n", _literal(name), "-c", "/", "-x", "200", "-y", "50"]
        options = {_OURS: _mark(), "destroy-unattached": "off", "base-index": "0", "renumber-windows": "on"}
        words = _joined(
            [*new, "-P", "-F", "#{session_id}", "--", *command], *(["set-option", *each] for each in options.items())
        )
        done = _with_server(["tmux", *words])
        if "duplicate session" in done.stderr:
            raise Failure(
                f"A tmux session that is not this daemon's is called {SESSION}. Rename it with `tmux rename-session`."
            )
        if done.returncode:
            raise Failure(
                f"tmux made no session: {one_line(done.stderr)}. It needs 3.2 or later, with `exit-unattached` off."
            )
        session = cls(done.stdout.split()[0])
        _tmux(
            ["move-window", "-r", "-t", session.id],
            *(["set-option", "-t", session.id, *each] for each in _STATUS_LINE.items()),
        )
        return session

    def panes(self) -> list[Pane]:
        """Empty if the session has gone. A new server gives out the same ids again, so the mark is checked."""
        form = f"#{{window_id}} #{{pane_id}} #{{pane_pid}} #{{pane_dead}} #{{{_OURS}}}"
        listing = [line.split() for line in _tmux(["list-panes", "-s", "-t", self.id, "-F", form], check=False)]
        return [Pane(row[0], row[1], int(row[2]), row[3] == "1") for row in listing if row[4:] == [_mark()]]

    def add_windows(self, windows: list[tuple[str, Command]], *, first: bool = False) -> list[str]:
        """Many in one call: each process that has started slows down the calls that follow."""
        end = f"{self.id}:{'^' if first else '$'}"
        new = ["new-window", "-d", "-b" if first else "-a", "-t", end, "-c", "/", "-P", "-F", "#{window_id}"]
        batches: list[list[Command]] = []
        for name, command in windows:
            if not batches or len(repr([batches[-1], command]).encode()) > _MOST_BYTES:
                batches.append([])
            batches[-1] += [[*new, "-n", _literal(name), "--", *command], *_keeping(end)]
        return [window for batch in batches for window in _tmux(*batch)]

    def socket(self) -> str:
        return _tmux(["display-message", "-p", "-t", self.id, "#{socket_path}"])[0]

    def say(self, message: str) -> None:
        for client in _tmux(["list-clients", "-t", self.id, "-F", "#{client_name}"], check=False):
            text = _literal(message).replace("%", "%%")
            _tmux(["display-message", "-c", client, "-d", _MESSAGE_MS, "--", text], check=False)

    def kill(self) -> None:
        _tmux(["kill-session", "-t", self.id], check=False)


def keep_after_exit(window: str) -> None:
    _tmux(*_keeping(window))


def _keeping(window: str) -> list[Command]:
    options = {"remain-on-exit": "on", "allow-rename": "off", "automatic-rename": "off"}
    return [["set-option", "-w", "-t", window, *option] for option in options.items()]


def split_off_summary(window: str, command: Command) -> None:
    split = ["split-window", "-d", "-h", "-l", _SUMMARY_WIDTH, "-t", window, "-c", "/"]
    pane = _tmux([*split, "-P", "-F", "#{pane_id}", "--", *command])[0]
    # Left alone, tmux shares out added or lost columns evenly.
    _tmux(["set-hook", "-w", "-t", window, "window-resized", f"resize-pane -t {pane} -x {_SUMMARY_WIDTH}"])


def respawn(pane: Pane) -> None:
    _tmux(["respawn-pane", "-k", "-t", pane.id])


def rename(window: str, name: str) -> None:
    _tmux(["rename-window", "-t", window, "--", _literal(name)], check=False)


def close(window: str) -> None:
    _tmux(["kill-window", "-t", window], check=False)


def _with_server(command: Command) -> subprocess.CompletedProcess[str]:
    """This may start the server, which keeps its environment and its cgroup for all of the user's sessions."""

    def run(words: Command) -> subprocess.CompletedProcess[str]:
        env = environment.without_keys(os.environ)
        return subprocess.run(
            words, env=env, cwd="/", stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False
        )

    if outside := service.outside():
        done = run([*outside, *command])
        if not done.returncode or Session.find():
            return done
    return run(command)  # A server inside the service is spared too, by the unit's KillMode.


def _tmux(*commands: Command, check: bool = True) -> list[str]:
    # Not libtmux's own listings: a line break in the name of any of the user's windows breaks them.
    result = Server().cmd(*_joined(*commands))
    if check and result.returncode:
        raise Failure(f"`tmux {commands[0][0]}` failed: {one_line(' '.join(result.stderr))}")
    return result.stdout


def _joined(*commands: Command) -> list[str]:
    """tmux takes a word that ends in `;` for the end of a command."""
    escaped = [[word[:-1] + "\\;" if word.endswith(";") else word for word in command] for command in commands]
    return [word for command in escaped for word in (";", *command)][1:]


def _literal(text: str) -> str:
    """In a name or a message, `#(…)` would run a command and `#{…}` would expand."""
    return one_line(text, 300).replace("#", "##")


def _mark() -> str:
    return paths.tag("session")
