"""A small disk, which only the product's commands in one world have mounted."""

import subprocess
from contextlib import suppress
from itertools import count
from pathlib import Path


class SmallDisk:
    def __init__(self, world, folder, size="2m", inodes=500):
        folder.mkdir(parents=True, exist_ok=True)
        script = f'mount -t tmpfs -o size={size},nr_inodes={inodes} small "$0" && echo mounted && exec sleep 600'
        command = ["unshare", "-Urm", "sh", "-c", script, folder]
        holder = subprocess.Popen(command, env=world.env, stdout=subprocess.PIPE, text=True)
        with holder.stdout:
            assert holder.stdout.readline() == "mounted\n"
        world.launcher = ["nsenter", f"--target={holder.pid}", "--user", "--mount", "--preserve-credentials"]
        self.path = Path(f"/proc/{holder.pid}/root{folder}")  # As the test reaches it.

    def use_up_bytes(self):
        with suppress(OSError), (self.path / "filler-bytes").open("ab", buffering=0) as file:
            while True:
                file.write(b"x" * 4096)

    def use_up_inodes(self):
        with suppress(OSError):
            for number in count():
                (self.path / f"filler-{number}").touch()

    def make_room(self):
        for file in self.path.glob("filler-*"):
            file.unlink()
