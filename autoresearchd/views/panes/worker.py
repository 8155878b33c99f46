"""What a worker shows: its doings as they scroll by, and beneath them its phase and how to steer it."""

import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from rich.console import Group, RenderableType
from rich.live import Live
from rich.text import Text

from autoresearchd.base.text import one_line
from autoresearchd.log import rows, wording
from autoresearchd.log.situation import Situation, State
from autoresearchd.views import style

_SCROLLBACK = 300
_QUESTION = [
    ("m", "more time: double the time limit"),
    ("n", "narrow the scope to a folder"),
    ("s", "skip this project for now"),
    ("c", "continue anyway"),
]


class Display:
    """A listener of the loop. Without `steering` it shows no keys, and leaves halts to its caller."""

    def __init__(self, steering: str = "", *, stderr: bool = False) -> None:
        self._screen, self._steering = style.console(stderr=stderr), steering
        self._live = Live(console=self._screen, auto_refresh=False, transient=True)
        self._situation = Situation(State.IDLE, "starting")
        self._typed: str | None = None
        self._size = self._screen.size
        self._printed: deque[Text] = deque(maxlen=_SCROLLBACK)

    @contextmanager
    def showing(self) -> Iterator["Display"]:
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
        if (
            self._steering and situation.state == "blocked" and "\n" in situation.detail
        ):  # Output, too long for the foot of the pane.
            self._print(style.text((situation.detail.partition("\n")[2], "dim")))
        if self._steering and situation.summary:
            self._print(style.text("\n", situation.summary))
        self._draw()

    def heading(self, text: str) -> None:
        self._print(style.text("\n", (time.strftime("%H:%M "), "dim"), (one_line(text, 120), "bold")))

    def note(self, text: str) -> None:
        line = style.text(("  " + text, "dim"))
        if self._screen.is_terminal:
            line.truncate(2 * self._screen.width - 20, overflow="ellipsis")
        self._print(line)

    def verdict(self, row: rows.Experiment) -> None:
        self._print(style.text(f"#{row.id} ", style.coloured(row.status), f" ({row.reason}) {wording.title(row)}"))
        evidence = [wording.grounds(row)] * bool(row.metric or row.status in rows.WON)
        evidence += [f"finding {each.id}: {wording.finding(each)}" for each in row.findings]
        for line in evidence + [line for line in row.detail.split("\n") if line][:6]:
            self._print(style.text("  ", line))
        if row.question:
            self._print(style.text(("  asks: ", "yellow"), row.question))

    def typing(self, typed: str | None) -> None:
        """Show the folder that is being typed, or stop showing it."""
        self._typed = typed
        self._draw()

    def fit(self) -> None:
        if self._screen.size != self._size:
            self._draw()

    def _footer(self) -> RenderableType:
        now = self._situation
        lines: list[RenderableType] = [style.text(style.coloured(now.state), "  ", now.detail.split("\n")[0])]
        if not self._steering:
            return Group(*lines)
        if self._typed is not None:
            lines.append(style.text(("Folder, then Enter (Esc goes back): ", "bold"), self._typed, "█"))
        elif now.state == "stuck":
            lines += [Text("What now? Press a key:")]
            lines += [style.text((f"  [{key}] ", "bold"), meaning) for key, meaning in _QUESTION]
        elif now.command.startswith("autoresearchd resume"):
            lines.append(style.text(("  [r] ", "bold"), "resume"))
        hint = f"or run: {now.command}" if now.command else self._steering
        return Group(Text(), *lines, style.text((hint, "dim")))

    def _draw(self) -> None:
        was_resized, self._size = self._size != self._screen.size, self._screen.size
        if self._screen.is_terminal:
            with suppress(OSError):  # The terminal has gone, and SIGHUP is on its way.
                self._live.update(self._footer(), refresh=True)
                if was_resized and self._steering:  # tmux has wrapped the old foot anew, so it cannot be overwritten.
                    self._screen.file.write("\x1b[H\x1b[2J\x1b[3J")
                    self._screen.print(Group(*self._printed))

    def _print(self, line: Text) -> None:
        self.fit()
        self._printed.append(line)
        with suppress(OSError):
            self._screen.print(line)
