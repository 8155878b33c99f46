"""Terminals of a chosen size, as a second tmux server provides them."""

import itertools
import shlex
import subprocess

from harness.world import wait_for

_numbers = itertools.count()


class Terminal:
    def __init__(self, world, command, columns, lines):
        self._env, self._name = world.env, f"terminal-{next(_numbers)}"
        shell = f"env -u TMUX {shlex.join(command)}; exec cat"
        options = ["set", "-g", "status", "off", ";"]
        self._tmux(*options, "new-session", "-d", "-s", self._name, "-x", str(columns), "-y", str(lines), shell)

    def _tmux(self, *arguments):
        command = ["tmux", "-L", "terminals", "start-server", ";", *arguments]
        return subprocess.run(command, env=self._env, capture_output=True, text=True, check=True).stdout

    def text(self, colour=False):
        return self._tmux("capture-pane", "-p", *["-e"] * colour, "-t", self._name)

    def wait_for(self, *texts):
        """The screen, once it has them all."""

        def whole():
            text = self.text()
            return all(each in text for each in texts) and text

        return wait_for(whole, lambda: f"{texts} in\n{self.text()}")

    def press(self, *keys):
        self._tmux("send-keys", "-t", self._name, *keys)
