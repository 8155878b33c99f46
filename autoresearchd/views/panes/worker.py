"""What a worker shows: its doings as they scroll by, and beneath them its phase and how to steer it."""

import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from rich.console import Group
from rich.live import Live
from rich.text import Text

from autoresearchd.base.text import below_headline, headline, one_line
from autoresearchd.log import rows, wording
from autoresearchd.log.situation import Situation, State
from autoresearchd.views import style

_SCROLLBACK = 300
_LONGEST_HEADING = 120
_MOST_DETAIL_LINES = 6
_WRAPPING_SLACK = 20  # Columns that are lost where a line is broken between words.
_CLEAR_SCREEN_AND_SCROLLBACK = "\x1b[H\x1b[2J\x1b[3J"
_KEYS_WHEN_STUCK = {
    "m": "more time: double the time limit",
    "n": "narrow the scope to a folder",
    "s": "skip this project for now",
    "c": "continue anyway",
}


class Display:
    """Listens to a worker, and shows what it does.

    `steering` is a hint on how to steer the project. Without one, no keys are shown, and halts are left to the caller.
    """

    def __init__(self, steering: str = "", *, stderr: bool = False) -> None:
        self._steering = steering
        self._screen = style.console(stderr=stderr)
        self._live = Live(console=self._screen, auto_refresh=False, transient=True)
        self._situation = Situation(State.IDLE, "starting")
        self._typed: str | None = None
        self._size = self._screen.size
        self._printed: deque[Text] = deque(maxlen=_SCROLLBACK)

    @contextmanager
    def showing(self) -> Iterator["Display"]:
        """Keep the footer on the screen while the block runs."""
        if self._screen.is_terminal:
            self._live.start()
        try:
            self._draw()
            yield self
        finally:
            with suppress(OSError):
                self._live.stop()

    def situation(self, situation: Situation) -> None:
        self._situation = situation
        if self._steering:
            self._explain(situation)
        self._draw()

    def heading(self, text: str) -> None:
        title = one_line(text, _LONGEST_HEADING)
        self._print(style.text("\n", (time.strftime("%H:%M "), "dim"), (title, "bold")))

    def note(self, text: str) -> None:
        line = style.text(("  " + text, "dim"))
        if self._screen.is_terminal:
            two_rows = 2 * self._screen.width - _WRAPPING_SLACK
            line.truncate(two_rows, overflow="ellipsis")
        self._print(line)

    def verdict(self, row: rows.Experiment) -> None:
        self._print(style.text(f"#{row.id} ", style.coloured(row.status), f" ({row.reason}) {wording.title(row)}"))
        for line in _evidence(row):
            self._print(style.text("  ", line))
        if row.question:
            self._print(style.text(("  asks: ", "yellow"), row.question))

    def typing(self, typed: str | None) -> None:
        """Show the folder that is being typed, or stop showing it."""
        self._typed = typed
        self._draw()

    def fit(self) -> None:
        """Draw again if the terminal has been resized."""
        if self._screen.size != self._size:
            self._draw()

    def _explain(self, situation: Situation) -> None:
        """Print what is too long for the footer: the output that blocks a project, or the summary of a done one."""
        if situation.state == State.BLOCKED and "\n" in situation.detail:
            output = below_headline(situation.detail)
            self._print(style.text((output, "dim")))
        if situation.summary:
            self._print(style.text("\n", situation.summary))

    def _footer(self) -> Group:
        now = self._situation
        phase = style.text(style.coloured(now.state), "  ", headline(now.detail))
        if not self._steering:
            return Group(phase)
        hint = f"or run: {now.command}" if now.command else self._steering
        return Group(Text(), phase, *self._keys(), style.text((hint, "dim")))

    def _keys(self) -> list[Text]:
        """Say what the user can type now."""
        state = self._situation.state
        if self._typed is not None:
            return [style.text(("Folder, then Enter (Esc goes back): ", "bold"), self._typed, "█")]
        if state == State.STUCK:
            choices = [_key(key, meaning) for key, meaning in _KEYS_WHEN_STUCK.items()]
            return [Text("What now? Press a key:"), *choices]
        if state.is_resumable:
            return [_key("r", "resume")]
        return []

    def _draw(self) -> None:
        was_resized = self._size != self._screen.size
        self._size = self._screen.size
        if not self._screen.is_terminal:
            return
        with suppress(OSError):  # The terminal has gone, and SIGHUP is on its way.
            self._live.update(self._footer(), refresh=True)
            if was_resized and self._steering:  # tmux has wrapped the old footer anew, so it cannot be overwritten.
                self._screen.file.write(_CLEAR_SCREEN_AND_SCROLLBACK)
                self._screen.print(Group(*self._printed))

    def _print(self, line: Text) -> None:
        self.fit()
        self._printed.append(line)
        with suppress(OSError):
            self._screen.print(line)


def _evidence(row: rows.Experiment) -> list[str]:
    lines = []
    grounds = wording.grounds(row)
    if grounds and (row.metric or row.status.is_win):
        lines.append(grounds)
    if behaviour := wording.behaviour(row):
        lines.append(behaviour)
    if cost := wording.cost_in_context(row):
        lines.append(cost)
    lines += [f"finding {finding.id}: {wording.finding(finding)}" for finding in row.findings]
    detail = [line for line in row.detail.split("\n") if line]
    return lines + detail[:_MOST_DETAIL_LINES]


def _key(key: str, meaning: str) -> Text:
    return style.text((f"  [{key}] ", "bold"), meaning)
