"""A real `systemd --user` for one world, in namespaces where neither this machine's manager nor its buses exist."""

import json
import shutil
import subprocess
import sys

from harness.world import wait_for

MANAGER = shutil.which("systemd", path="/usr/lib/systemd:/lib/systemd") or "systemd"
UNIT = "autoresearchd.service"

_UID = "4242"
_RUNTIME = f"/run/user/{_UID}"
_CGROUP_ROOT = "/sys/fs/cgroup/systemd"
_CGROUPS = (".", "init.scope", "app.slice", "app.slice/dbus.service", "app.slice/dbus.socket", f"app.slice/{UNIT}")

_BUS_UNITS = {
    "default.target": "[Unit]\nRequires=basic.target\nAfter=basic.target\n",
    "basic.target": "[Unit]\nWants=dbus.socket dbus.service\nAfter=dbus.socket\n",
    "dbus.socket": "[Socket]\nListenStream=%t/bus\n",
    "dbus.service": "[Service]\nExecStart=dbus-daemon --session --address=systemd: --systemd-activation\n",
}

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
        self.world = world
        self._bus_units = world.home / ".local/share/systemd/user"
        self._log_file = world.root / "manager.log"
        self._write_bus_units()
        self._sandbox = self._start_sandbox()
        self._fake_cgroups()

    def log_in(self):
        """Start the manager. It gets none of the shell's variables, and none of this machine's user units."""
        home = self.world.home
        variables = [
            f"HOME={home}",
            f"XDG_RUNTIME_DIR={_RUNTIME}",
            f"SYSTEMD_UNIT_PATH={home}/.config/systemd/user:{self._bus_units}:{_RUNTIME}/systemd/transient",
            "SYSTEMD_GENERATOR_PATH=/run/none",
            "SYSTEMD_ENVIRONMENT_GENERATOR_PATH=/run/none",
        ]
        self.sh(f"env -i {' '.join(variables)} {MANAGER} --user --log-target=console >>{self._log_file} 2>&1 &")
        wait_for(lambda: "running" in self.sh("systemctl --user is-system-running", code=None), self.log)

    def sh(self, command, code=0):
        """Run a shell command inside, which must exit with `code` (None: any), and return its output."""
        env = self.world.env | {"XDG_RUNTIME_DIR": _RUNTIME}
        print(json.dumps([command, env]), file=self._sandbox.stdin, flush=True)
        exit_code, output = json.loads(self._sandbox.stdout.readline())
        if code is not None:
            assert exit_code == code, f"{command}: exit {exit_code}\n{output}\n{self.log()}"
        return output.strip()

    def show(self, name):
        """Return a property of the unit."""
        return self.sh(f"systemctl --user show --value --property={name} {UNIT}")

    def sessions(self):
        """List the tmux sessions. Without a server there are none."""
        return self.sh("tmux list-sessions -F '#{session_name}' 2>/dev/null", code=None).split()

    def log(self):
        if not self._log_file.exists():
            return ""
        return self._log_file.read_text()

    def close(self):
        self._sandbox.kill()  # Everything inside ends with the first process.
        self._sandbox.communicate()

    def _write_bus_units(self):
        self._bus_units.mkdir(parents=True)
        for name, text in _BUS_UNITS.items():
            (self._bus_units / name).write_text(text)

    def _start_sandbox(self):
        world = self.world
        passwd = world.root / "passwd"
        passwd.write_text(f"user:x:{_UID}:{_UID}::{world.home}:/bin/sh\n")

        command = ["bwrap", "--unshare-all", "--die-with-parent"]
        command += ["--unshare-user", "--uid", _UID, "--gid", _UID, "--cap-drop", "ALL"]
        command += ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--bind", "/tmp", "/tmp"]
        command += ["--ro-bind", passwd, "/etc/passwd"]
        command += ["--tmpfs", "/run", "--tmpfs", "/sys/fs/cgroup"]
        command += ["--dir", "/run/systemd/system", "--perms", "0700", "--dir", _RUNTIME]
        command += ["--chdir", world.home, sys.executable, "-c", _SERVER]
        return subprocess.Popen(command, env=world.env, text=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def _fake_cgroups(self):
        """The manager gets no real cgroups. It is content with a folder for each that swallows what it writes."""
        for group in _CGROUPS:
            folder = f"{_CGROUP_ROOT}/{group}"
            self.sh(f"mkdir -p {folder} && ln -sf /dev/null {folder}/cgroup.procs")
