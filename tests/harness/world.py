"""A user's machine, built from nothing: a temporary home, its own tmux server, and no credentials."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
import yaml

from autoresearchd.workspace.worktrees import remove_tree

AGENT_PROGRAMS = Path(__file__).parent.parent / "programs" / "agents" / "node_modules" / ".bin"

# The sample project. Its metric is the number in value.txt, so a verdict takes four quick runs.
SAMPLE = {
    "value.txt": "100\n",
    "notes.txt": "notes\n",
    "bench.sh": 'echo "METRIC score=$(cat value.txt)"\n',
    "check.sh": 'if [ -e broken ]; then echo "check: it is broken"; exit 1; fi\n',
}
METRIC = {"name": "score", "command": "sh bench.sh", "direction": "lower"}


def wait_for(condition, what="the condition", seconds=90):
    """Poll until `condition` gives something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what() if callable(what) else what}"
        time.sleep(0.05)
    return result


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Repo:
    def __init__(self, world, path):
        self.world, self.path = world, path

    def git(self, *arguments, check=True):
        command = ["git", "-C", str(self.path), *arguments]
        done = subprocess.run(command, env=self.world.env, capture_output=True, text=True, errors="surrogateescape")
        assert not check or done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files):
        for name, content in files.items():
            file = self.path / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content if isinstance(content, bytes) else content.encode())

    def commit(self, files, message="user's work"):
        self.write(files)
        self.git("add", "--", *files)
        self.git("commit", "-q", "-m", message)
        return self.tip("HEAD")

    def read(self, name):
        return (self.path / name).read_text()

    def tip(self, branch="main"):
        return self.git("rev-parse", branch)

    def subjects(self, branch="main"):
        return self.git("log", "--format=%s", branch).splitlines()

    def leftovers(self):
        """Worktrees, refs and locks of ours. The refs of held winners count."""
        found = [*self.path.glob("**/.worktrees/exp-*"), *self.path.glob("**/.worktrees/run-*")]
        found += [*(self.path / ".git").glob("worktrees/exp-*"), *(self.path / ".git").glob("worktrees/run-*")]
        return [
            *found,
            *(self.path / ".git").glob("**/*.lock"),
            *self.git("for-each-ref", "refs/autoresearch").splitlines(),
        ]


class World:
    def __init__(self):
        self.root = Path(tempfile.mkdtemp(prefix="ard-", dir="/tmp")).resolve()  # A socket's path must be short.
        self.home = self.root / "home"
        self.claude_dir = self.home / ".claude"
        self.state = self.claude_dir / "autoresearch"
        self.config_file = self.claude_dir / "autoresearch.yaml"
        self.plans = self.root / "plans"
        self.shared = self.root / "shared"  # The one folder outside a worktree that commands may write.
        self.bin = self.root / "bin"
        for folder in (self.claude_dir, self.plans, self.shared, self.bin):
            folder.mkdir(parents=True)
        (self.home / ".gitconfig").write_text("[user]\nname = user\nemail = user@localhost\n")
        tools = [
            os.path.dirname(found) for name in ("git", "tmux", "node", "go", "bwrap") if (found := shutil.which(name))
        ]
        path = [self.bin, AGENT_PROGRAMS, Path(sys.executable).parent, *tools, "/usr/bin", "/bin"]
        self.env = {
            "HOME": str(self.home),
            "PATH": os.pathsep.join(dict.fromkeys(map(str, path))),
            "TMUX_TMPDIR": str(self.root),
            "LANG": "C.UTF-8",
            "SHELL": "/bin/sh",
            "TERM": "xterm-256color",
            "GIT_CONFIG_NOSYSTEM": "1",
            "ANTHROPIC_BASE_URL": "http://127.0.0.1:9",  # Until a test starts a model server, nothing answers.
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_TELEMETRY": "1",
            "SHARED": str(self.shared),
            "DBUS_SYSTEM_BUS_ADDRESS": f"unix:path={self.root}/no-bus",
        }
        for inhibitor in ("systemd-inhibit", "caffeinate"):  # The real ones would keep this machine awake.
            self.stand_in(inhibitor, "exit 1")
        self._write_agent()

    # Setting the scene

    def repo(self, name="app", files=None, branch="main"):
        repo = Repo(self, self.home / name)
        repo.path.mkdir(parents=True, exist_ok=True)
        repo.git("init", "-q", "-b", branch)
        repo.commit(SAMPLE if files is None else files, "first")
        return repo

    def project(self, repo, **keys):
        """The config of a sample project. A key that is set to None is left out."""
        usual = {
            "path": str(repo.path),
            "benchmarks": ["sh check.sh"],
            "metric": METRIC,
            "writable": [str(self.shared)],
        }
        return {key: value for key, value in (usual | keys).items() if value is not None}

    def configure(self, *projects, **keys):
        """Save a config, as an editor does: by rename."""
        usual = {"projects": list(projects), "agent": {"kind": "command", "command": f"sh {self.root}/agent.sh"}}
        config = {key: value for key, value in (usual | {"poll_seconds": 0.3} | keys).items() if value is not None}
        aside = self.config_file.with_suffix(".new")
        aside.write_text(yaml.safe_dump(config))
        aside.replace(self.config_file)

    def app(self, files=None, **keys):
        """One sample project called `app`, with `files` added and `keys` set."""
        repo = self.repo(files=SAMPLE | (files or {}))
        self.configure(self.project(repo, **keys))
        return repo

    def plan(self, *scripts, project="app", role="edit", first=1):
        """What the agent does in experiments `first`, `first + 1`, …, as shell scripts."""
        for number, script in enumerate(scripts, first):
            (self.plans / f"{project}-{role}-{number}").write_text(script + "\n")

    def always(self, script, role="edit"):
        """What the agent does where there is no plan. `$N` is the experiment's id."""
        (self.plans / role).write_text(script + "\n")

    def stand_in(self, program, script):
        """Put a shell script first on PATH, under the name of a program."""
        file = self.bin / program
        file.write_text(f"#!/bin/sh\n{script}\n")
        file.chmod(0o755)

    def _write_agent(self):
        (self.root / "agent.sh").write_text(
            f"N=$AUTORESEARCH_EXPERIMENT\n"
            f'for plan in "$AUTORESEARCH_PROJECT-$AUTORESEARCH_ROLE-$N" "$AUTORESEARCH_ROLE"; do\n'
            f'  if [ -e "{self.plans}/$plan" ]; then . "{self.plans}/$plan"; exit; fi\n'
            f"done\n"
        )

    # Acting

    def spawn(self, *arguments, **options):
        command = [sys.executable, "-m", "autoresearchd", *map(str, arguments)]
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(command, **{"env": self.env, "cwd": self.home, "text": True} | streams | options)

    def cli(self, *arguments, code=0, input=None, **options):
        """Run a command, which must exit with `code` (None: any) and show no traceback."""
        child = self.spawn(*arguments, **options, **({} if input is None else {"stdin": subprocess.PIPE}))
        out, err = child.communicate(input, timeout=300)
        assert "Traceback" not in err, err
        assert code in (None, child.returncode), f"exit {child.returncode}\n{out}\n{err}"
        return subprocess.CompletedProcess(arguments, child.returncode, out, err)

    def run(self, *scripts, project="app", code=0):
        """Run one experiment for each script, and return their rows."""
        before = len(self.rows("start", project))
        self.plan(*scripts, project=project, first=before + 1)
        self.cli("run", project, "-n", len(scripts), code=code)
        return self.rows("experiment", project)[before:]

    def tmux(self, *arguments):
        return subprocess.run(["tmux", *arguments], env=self.env, capture_output=True, text=True).stdout

    def release(self, name="go"):
        """Let a script go on that waits with `until_released`."""
        (self.shared / name).touch()

    def wait_at(self, name="go"):
        wait_for((self.shared / f"at-{name}").exists, f"a script to reach {name}")

    # Looking

    def json(self, *arguments, code=0):
        return json.loads(self.cli(*arguments, "--json", code=code).stdout)

    def status(self, project="app"):
        return next(each for each in self.json("status")["projects"] if each["name"] == project)

    def rows(self, kind="experiment", project=None):
        log = self.state / "log.jsonl"
        rows = []
        for line in log.read_bytes().split(b"\n")[:-1] if log.exists() else []:
            with suppress(ValueError):
                rows.append(json.loads(line))
        return [row for row in rows if kind in (None, row["type"]) and project in (None, row.get("project"))]

    def saved(self, number, suffix, project="app"):
        return (self.state / "experiments" / project / f"{number:04d}.{suffix}").read_text()

    def windows(self):
        """The session's windows, by name, with their ids."""
        listing = self.tmux("list-windows", "-t", "=autoresearch", "-F", "#{window_id} #{window_name}")
        return {line.split(" ", 1)[1]: line.split()[0] for line in listing.splitlines()}

    def window(self, name="app"):
        """The id of a project's window, whatever its mark."""
        return wait_for(lambda: next((id for each, id in self.windows().items() if name in (each, each[:-2])), None))

    def window_names(self):
        """Without the marks of states that come and go."""
        return [re.sub(" [~=✓]$", "", name) for name in self.windows()]

    def screen(self, target):
        return self.tmux("capture-pane", "-p", "-J", "-S", "-200", "-t", target)

    def wait_on_screen(self, target, *texts):
        wait_for(
            lambda: all(text in self.screen(target) for text in texts), lambda: f"{texts} in\n{self.screen(target)}"
        )

    def processes(self, *words):
        """What runs in this world, optionally only those with all of `words` as arguments."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get("TMUX_TMPDIR") == str(self.root) and set(words) <= set(process.cmdline()):
                    found.append(process)
        return found

    def close(self):
        def kill_all():
            for process in (running := self.processes()):
                with suppress(psutil.Error):
                    process.kill()
            return not running

        wait_for(kill_all, "this world's processes to end")
        output = self.state / "daemon.log"
        crashes = output.read_text() if output.exists() else ""
        remove_tree(self.root)
        assert "Traceback" not in crashes, crashes


def until_released(name="go"):
    """Shell that tells the test where it is, and waits there."""
    return f'touch "$SHARED/at-{name}"; until [ -e "$SHARED/{name}" ]; do sleep 0.05; done'


def says(**answer):
    """Shell that prints an agent's last line."""
    return f"cat <<'END'\n{json.dumps(answer)}\nEND"


def verdicts(rows):
    return [(row["status"], row["reason"]) for row in rows]
