"""Terminals of a chosen size, as a second tmux server provides them."""

import itertools
import shlex

from harness.world import wait_for

_numbers = itertools.count()


class Terminal:
    def __init__(self, world, command, columns, lines):
        self._world = world
        self._name = f"terminal-{next(_numbers)}"
        shell = f"env -u TMUX {shlex.join(command)}; exec cat"  # `cat` keeps the output on the screen.
        hide_status_bar = ["set", "-g", "status", "off"]
        new_session = ["new-session", "-d", "-s", self._name, "-x", str(columns), "-y", str(lines), shell]
        self._tmux(*hide_status_bar, ";", *new_session)

    def text(self, colour=False):
        capture = ["capture-pane", "-p", "-t", self._name]
        if colour:
            capture.append("-e")
        return self._tmux(*capture)

    def wait_for(self, *texts):
        """Wait until the screen shows all of `texts`, and return it."""

        def screen_with_them_all():
            screen = self.text()
            if all(text in screen for text in texts):
                return screen
            return None

        return wait_for(screen_with_them_all, lambda: f"{texts} in\n{self.text()}")

    def press(self, *keys):
        self._tmux("send-keys", "-t", self._name, *keys)

    def _tmux(self, *arguments):
        return self._world.tmux("-L", "terminals", "start-server", ";", *arguments)
