"""Answering a halted worker with one key in its pane."""

import os
import select
import signal
import sys
import termios
from contextlib import suppress

from autoresearchd.base.errors import Failure
from autoresearchd.base.signals import Ended
from autoresearchd.config.schema import Project
from autoresearchd.log.progress import Progress
from autoresearchd.log.project_log import ProjectLog
from autoresearchd.log.situation import Situation, State
from autoresearchd.log.words import Choice
from autoresearchd.views.panes.worker import Display
from autoresearchd.worker import steering

_CHOICES = {"m": Choice.MORE_TIME, "n": Choice.NARROW, "s": Choice.SKIP, "c": Choice.CONTINUE}
_RESUME = "r"
_ESCAPE = "\x1b"
_ENTER = ("\r", "\n")
_BACKSPACE = ("\x7f", "\b")
_MOST_BYTES_AT_ONCE = 1024


class Keys:
    def __init__(self, display: Display, log: ProjectLog, progress: Progress) -> None:
        self._display = display
        self._log = log
        self._progress = progress
        self._question: tuple[State, int] | None = None  # The halt being shown, and the experiment that it followed.
        self._folder: str | None = None  # What has been typed after `n`. None unless a folder is being asked for.

    def pause(self, project: Project, halted: Situation, seconds: float) -> None:
        """Show why the worker has halted, wait up to `seconds` for keys, and act on them."""
        question = (halted.state, self._log.past.last_id)
        if question != self._question:
            self._question = question
            self._discard_typing()
        self._progress.show(halted)
        for key in self._wait_for_keys(seconds):
            try:
                outcome = self._press(project, halted.state, key)
            except Failure as error:
                self._display.note(str(error))
                continue
            if outcome:
                self._display.note(outcome)
                return

    def _discard_typing(self) -> None:
        """Forget the keys that were pressed before a question, so that they do not answer it."""
        with suppress(termios.error):
            termios.tcflush(sys.stdin, termios.TCIFLUSH)
        self._set_folder(None)

    def _wait_for_keys(self, seconds: float) -> str:
        """Read keys, and meanwhile keep the display fitted to the pane."""
        self._display.fit()
        signal.signal(signal.SIGWINCH, lambda *_: self._display.fit())
        try:
            return _read_keys(seconds)
        finally:
            signal.signal(signal.SIGWINCH, signal.SIG_DFL)

    def _press(self, project: Project, state: State, key: str) -> str | None:
        """Act on one key. If that answers the question, return what happens now."""
        if self._folder is not None:
            return self._edit_folder(project, self._folder, key)
        key = key.lower()
        if state == State.STUCK and key in _CHOICES:
            return self._choose(project, _CHOICES[key])
        if state.is_resumable and key == _RESUME:
            return steering.resume(self._log.whole, project)
        return None

    def _choose(self, project: Project, choice: Choice) -> str | None:
        if choice == Choice.NARROW:
            self._set_folder("")  # The keys that follow spell the folder.
            return None
        return steering.answer(self._log.whole, project, choice)

    def _edit_folder(self, project: Project, folder: str, key: str) -> str | None:
        if key in _ENTER:
            self._set_folder(None)
            if folder:
                return steering.answer(self._log.whole, project, Choice.NARROW, folder)
        elif key == _ESCAPE:
            self._set_folder(None)
        elif key in _BACKSPACE:
            self._set_folder(folder[:-1])
        elif key.isprintable():
            self._set_folder(folder + key)
        return None

    def _set_folder(self, folder: str | None) -> None:
        self._folder = folder
        self._display.typing(folder)


def _read_keys(seconds: float) -> str:
    """Return what is typed within `seconds`. Raises Ended if the pane has been closed."""
    readable, _, _ = select.select([sys.stdin], [], [], seconds)
    if not readable:
        return ""
    try:
        typed = os.read(sys.stdin.fileno(), _MOST_BYTES_AT_ONCE).decode(errors="ignore")
    except OSError:
        raise Ended from None
    if not typed:
        raise Ended
    if _is_escape_sequence(typed):  # The right arrow ends in a C, which would mean `continue`.
        return ""
    return typed


def _is_escape_sequence(typed: str) -> bool:
    return typed.startswith(_ESCAPE) and typed != _ESCAPE
