"""A library's files in a folder, where its commands are run with none of the product's code."""

import subprocess
import time

from harness.repo import Repo
from harness.world import World

from night_parts.catalogue import Library
from night_parts.patches import Files


class Checkout:
    def __init__(self, world: World, library: Library, name: str, files: Files) -> None:
        self.folder = world.home / name
        self.env = world.env
        self._library = library
        self.write = Repo(world, self.folder).write
        self.write(files)

    def passes_checks(self) -> bool:
        return all(self._run(command).returncode == 0 for command in self._library.checks)

    def output_of(self, command: str) -> bytes:
        done = self._run(command)
        if done.returncode != 0:
            raise RuntimeError(f"`{command}` failed in {self._library.name}:\n{done.stdout.decode()}")
        return done.stdout

    def time_workload(self) -> float:
        began = time.perf_counter()
        self.output_of(self._library.workload)
        return time.perf_counter() - began

    def _run(self, command: str) -> subprocess.CompletedProcess[bytes]:
        return subprocess.run(
            command,
            shell=True,
            cwd=self.folder,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,  # As the product's commands do, so that both get the same share of a busy core.
        )
