"""A real `systemd --user` for one world, in namespaces where neither this machine's manager nor its buses exist."""

import json
import subprocess
import sys
from pathlib import Path

from harness.world import wait_for

MANAGER = next(
    (path for path in ("/usr/lib/systemd/systemd", "/lib/systemd/systemd") if Path(path).exists()), "systemd"
)
UNIT = "autoresearchd.service"

_UID = "4242"
_RUNTIME = f"/run/user/{_UID}"
_CGROUPS = "/sys/fs/cgroup/systemd"

# Process ids differ inside, so commands have to run there too. This runs one for each line that it reads.
_SERVER = """
import json, subprocess, sys
for line in sys.stdin:
    command, env = json.loads(line)
    done = subprocess.run(command, shell=True, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    print(json.dumps([done.returncode, done.stdout + done.stderr]), flush=True)
"""


class Systemd:
    def __init__(self, world):
        self.world, root = world, world.root
        (root / "passwd").write_text(f"user:x:{_UID}:{_UID}::{world.home}:/bin/sh\n")
        self._write_bus_units(world.home / ".local/share/systemd/user")
        words = ["bwrap", "--unshare-all", "--unshare-user", "--uid", _UID, "--gid", _UID, "--cap-drop", "ALL"]
        words += [
            "--die-with-parent",
            "--ro-bind",
            "/",
            "/",
            "--dev",
            "/dev",
            "--proc",
            "/proc",
            "--bind",
            "/tmp",
            "/tmp",
        ]
        words += ["--ro-bind", root / "passwd", "/etc/passwd", "--tmpfs", "/run", "--tmpfs", "/sys/fs/cgroup"]
        words += ["--dir", "/run/systemd/system", "--perms", "0700", "--dir", _RUNTIME, "--chdir", world.home]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._box = subprocess.Popen([*words, sys.executable, "-c", _SERVER], env=world.env, text=True, **pipes)
        # The manager gets no real cgroups. It is content with a folder for each that swallows what it writes.
        for group in (".", "init.scope", *(f"app.slice/{name}" for name in (".", "dbus.service", "dbus.socket", UNIT))):
            self.sh(f"mkdir -p {_CGROUPS}/{group} && ln -sf /dev/null {_CGROUPS}/{group}/cgroup.procs")

    def log_in(self):
        """The manager gets none of the shell's variables, and none of this machine's user units."""
        units = f"{self.world.home}/.config/systemd/user:{self.world.home}/.local/share/systemd/user"
        env = (
            f"HOME={self.world.home} XDG_RUNTIME_DIR={_RUNTIME} SYSTEMD_UNIT_PATH={units}:{_RUNTIME}/systemd/transient"
        )
        env += " SYSTEMD_GENERATOR_PATH=/run/none SYSTEMD_ENVIRONMENT_GENERATOR_PATH=/run/none"
        self.sh(f"env -i {env} {MANAGER} --user --log-target=console >>{self.world.root}/manager.log 2>&1 &")
        wait_for(lambda: "running" in self.sh("systemctl --user is-system-running", code=None), self.log)

    def sh(self, command, code=0):
        print(json.dumps([command, self.world.env | {"XDG_RUNTIME_DIR": _RUNTIME}]), file=self._box.stdin, flush=True)
        exited, output = json.loads(self._box.stdout.readline())
        assert code in (None, exited), f"{command}: exit {exited}\n{output}\n{self.log()}"
        return output.strip()

    def show(self, name):
        return self.sh(f"systemctl --user show --value --property={name} {UNIT}")

    def sessions(self):
        return self.sh("tmux list-sessions -F '#{session_name}' 2>/dev/null", code=None).split()

    def log(self):
        file = self.world.root / "manager.log"
        return file.read_text() if file.exists() else ""

    def close(self):
        """Everything inside ends with the first process."""
        self._box.kill()
        self._box.communicate()

    def _write_bus_units(self, folder):
        folder.mkdir(parents=True)
        units = {
            "default.target": "[Unit]\nRequires=basic.target\nAfter=basic.target\n",
            "basic.target": "[Unit]\nWants=dbus.socket dbus.service\nAfter=dbus.socket\n",
            "dbus.socket": "[Socket]\nListenStream=%t/bus\n",
            "dbus.service": "[Service]\nExecStart=dbus-daemon --session --address=systemd: --systemd-activation\n",
        }
        for name, text in units.items():
            (folder / name).write_text(text)
