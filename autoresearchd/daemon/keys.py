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
from autoresearchd.log.situation import Situation
from autoresearchd.views.panes.worker import Display
from autoresearchd.worker import steering

_ANSWERS = {"m": "more-time", "s": "skip", "c": "continue"}
_RESUMABLE = ("paused", "blocked", "done")
_ESCAPE, _BACKSPACES = "\x1b", "\x7f\b"


class Keys:
    def __init__(self, display: Display, log: ProjectLog, progress: Progress) -> None:
        self._log = log
        self._progress = progress
        self._display = display
        self._asked: object = None
        self._folder: str | None = None

    def pause(self, project: Project, halted: Situation, seconds: float) -> None:
        if (halted.state, self._log.past.last_id) != self._asked:
            self._asked = halted.state, self._log.past.last_id
            with suppress(termios.error):
                termios.tcflush(sys.stdin, termios.TCIFLUSH)  # A key pressed before the question does not answer it.
            self._type(None)
        self._progress.show(halted)
        self._display.fit()
        signal.signal(signal.SIGWINCH, lambda *_: self._display.fit())
        try:
            typed = _read(seconds)
        finally:
            signal.signal(signal.SIGWINCH, signal.SIG_DFL)
        for key in typed:
            try:
                if said := self._press(project, halted, key):
                    self._display.note(said)
                    return
            except Failure as error:
                self._display.note(str(error))

    def _press(self, project: Project, halted: Situation, key: str) -> str | None:
        if self._folder is not None:
            return self._spell(project, self._folder, key)
        key = key.lower()
        if halted.state == "stuck" and key in _ANSWERS:
            return steering.answer(self._log.whole, project, _ANSWERS[key])
        if halted.state == "stuck" and key == "n":
            self._type("")
        return steering.resume(self._log.whole, project) if halted.state in _RESUMABLE and key == "r" else None

    def _spell(self, project: Project, folder: str, key: str) -> str | None:
        if key in "\r\n" + _ESCAPE:
            self._type(None)
            return steering.answer(self._log.whole, project, "narrow", folder) if folder and key != _ESCAPE else None
        self._type(folder[:-1] if key in _BACKSPACES else folder + key * key.isprintable())
        return None

    def _type(self, folder: str | None) -> None:
        self._folder = folder
        self._display.typing(folder)


def _read(seconds: float) -> str:
    if not select.select([sys.stdin], [], [], seconds)[0]:
        return ""
    try:
        typed = os.read(sys.stdin.fileno(), 1024).decode(errors="ignore")
    except OSError:
        raise Ended from None
    if not typed:
        raise Ended
    return "" if typed.startswith(_ESCAPE) and len(typed) > 1 else typed  # The right arrow ends in a C.
