"""A user's machine, built from nothing: a temporary home, its own tmux server, and no credentials."""

import json
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
import yaml

from autoresearchd.workspace.removal import remove_tree
from harness.environment import environment_of
from harness.repo import Repo

# The sample project. Its metric is the number in value.txt, so a verdict takes four quick runs.
SAMPLE = {
    "value.txt": "100\n",
    "notes.txt": "notes\n",
    "bench.sh": 'echo "METRIC score=$(cat value.txt)"\n',
    "check.sh": 'if [ -e broken ]; then echo "check: it is broken"; exit 1; fi\n',
}
METRIC = {"name": "score", "command": "sh bench.sh", "direction": "lower"}

# The scripted agent runs the plan for this experiment if there is one, and else the one for its role.
_AGENT = """\
N=$AUTORESEARCH_EXPERIMENT
for plan in "$AUTORESEARCH_PROJECT-$AUTORESEARCH_ROLE-$N" "$AUTORESEARCH_ROLE"; do
  if [ -e "{plans}/$plan" ]; then . "{plans}/$plan"; exit; fi
done
"""

_COMMAND_SECONDS = 300
_PASSING_MARK = re.compile(" [~=✓]$")
_TMUX_TARGET_IS_MISSING = re.compile(
    "no server running|error connecting|server exited|lost server|no sessions|no current target|can't find"
)


class World:
    def __init__(self):
        self.root = Path(tempfile.mkdtemp(prefix="ard-", dir="/tmp")).resolve()  # A socket's path must be short.
        self.home = self.root / "home"
        self.claude_dir = self.home / ".claude"
        self.state = self.claude_dir / "autoresearch"
        self.config_file = self.claude_dir / "autoresearch.yaml"
        self.worktrees = self.home / ".local/state/autoresearch"
        self.plans = self.root / "plans"
        self.shared = self.root / "shared"  # The one folder outside a worktree that commands may write.
        self.bin = self.root / "bin"
        self.env = environment_of(self)
        self.launcher = []  # The words that come before each command of the product's.
        self.must_exist = {}  # Files that a test has to have made by its end, each with the complaint if not.

        for folder in (self.claude_dir, self.plans, self.shared, self.bin):
            folder.mkdir(parents=True)
        (self.home / ".gitconfig").write_text("[user]\nname = user\nemail = user@localhost\n")
        (self.root / "agent.sh").write_text(_AGENT.format(plans=self.plans))
        for inhibitor in ("systemd-inhibit", "caffeinate"):  # The real ones would keep this machine awake.
            self.stand_in(inhibitor, "exit 1")
        for program in ("launchctl", "security"):  # On a Mac, the real ones reach the user's own, whatever HOME is.
            self.stand_in(program, "exit 1")

    def close(self):
        """End and remove everything, and fail if the daemon or one of its panes crashed."""
        wait_for(self._kill_all, "this world's processes to end")
        daemon_output = _text_or_nothing(self.state / "daemon.log")
        complaints = [complaint for file, complaint in self.must_exist.items() if not file.exists()]
        remove_tree(self.root)
        assert "Traceback" not in daemon_output, daemon_output
        assert not complaints, complaints

    def _kill_all(self):
        """Kill what runs in this world, and return whether there was nothing left to kill."""
        running = self.processes()
        for process in running:
            with suppress(psutil.Error):
                process.kill()
        return not running

    # Setting the scene

    def repo(self, name="app", files=None, branch="main"):
        if files is None:
            files = SAMPLE
        repo = Repo(self, self.home / name)
        repo.path.mkdir(parents=True, exist_ok=True)
        repo.git("init", "-q", "-b", branch)
        repo.commit(files, "first")
        return repo

    def project(self, repo, **keys):
        """Return the config of a sample project. A key that is set to None is left out."""
        usual = {
            "path": str(repo.path),
            "benchmarks": ["sh check.sh"],
            "metric": METRIC,
            "writable": [str(self.shared)],
        }
        return _without_none(usual | keys)

    def configure(self, *projects, **keys):
        """Save a config by rename, as an editor does. A key that is set to None is left out."""
        usual = {
            "projects": list(projects),
            "agent": {"kind": "command", "command": f"sh {self.root}/agent.sh"},
            "poll_seconds": 0.3,
        }
        draft = self.config_file.with_suffix(".new")
        draft.write_text(yaml.safe_dump(_without_none(usual | keys)))
        draft.replace(self.config_file)

    def app(self, files=None, **keys):
        """Make and configure one sample project called `app`, with `files` added and `keys` set."""
        repo = self.repo(files=SAMPLE | (files or {}))
        self.configure(self.project(repo, **keys))
        return repo

    def plan(self, *scripts, project="app", role="edit", first=1):
        """Give the agent a shell script for each of the experiments `first`, `first + 1`, and so on."""
        for number, script in enumerate(scripts, first):
            (self.plans / f"{project}-{role}-{number}").write_text(script + "\n")

    def always(self, script, role="edit"):
        """Give the agent a shell script for wherever there is no plan. `$N` is the experiment's id."""
        (self.plans / role).write_text(script + "\n")

    def stand_in(self, program, script):
        """Put a shell script first on PATH, under the name of a program."""
        file = self.bin / program
        file.write_text(f"#!/bin/sh\n{script}\n")
        file.chmod(0o755)

    # Acting

    def spawn(self, *arguments, **options):
        """Start a command of the product's. `options` are those of `Popen`."""
        command = [*self.launcher, sys.executable, "-m", "autoresearchd", *map(str, arguments)]
        usual = {
            "env": self.env,
            "cwd": self.home,
            "text": True,
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
        }
        return subprocess.Popen(command, **(usual | options))

    def cli(self, *arguments, code=0, input=None, **options):
        """Run a command of the product's, which must exit with `code` (None: any) and show no traceback."""
        if input is not None:
            options["stdin"] = subprocess.PIPE
        child = self.spawn(*arguments, **options)
        out, err = child.communicate(input, timeout=_COMMAND_SECONDS)
        assert "Traceback" not in err, err
        if code is not None:
            assert child.returncode == code, f"exit {child.returncode}\n{out}\n{err}"
        return subprocess.CompletedProcess(arguments, child.returncode, out, err)

    def run(self, *scripts, project="app", code=0):
        """Run one experiment for each script, and return their rows."""
        before = len(self.rows("start", project))
        self.plan(*scripts, project=project, first=before + 1)
        self.cli("run", project, "-n", len(scripts), code=code)
        return self.rows("experiment", project)[before:]

    def release(self, name="go"):
        """Let a script go on that waits with `until_released`."""
        (self.shared / name).touch()

    def wait_at(self, name="go"):
        """Wait until a script has reached its `until_released`."""
        arrived = self.shared / f"at-{name}"
        wait_for(arrived.exists, f"a script to reach {name}")

    # Looking

    def json(self, *arguments, code=0):
        return json.loads(self.cli(*arguments, "--json", code=code).stdout)

    def status(self, project="app"):
        projects = {each["name"]: each for each in self.json("status")["projects"]}
        return projects[project]

    def rows(self, kind="experiment", project=None):
        """Return the log's rows of one kind and one project. None stands for all."""
        rows = _read_log(self.state / "log.jsonl")
        if kind is not None:
            rows = [row for row in rows if row["type"] == kind]
        if project is not None:
            rows = [row for row in rows if row.get("project") == project]
        return rows

    def saved(self, number, suffix, project="app"):
        return (self.state / "experiments" / project / f"{number:04d}.{suffix}").read_text()

    def processes(self, *words):
        """List what runs in this world and has all of `words` among its arguments."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                is_of_this_world = process.environ().get("TMUX_TMPDIR") == str(self.root)
                if is_of_this_world and set(words) <= set(process.cmdline()):
                    found.append(process)
        return found

    def command_lines(self, *words):
        """List the arguments of each such process. One may end between two looks at it."""
        lines = []
        for process in self.processes(*words):
            with suppress(psutil.Error):
                lines.append(process.cmdline())
        return lines

    def daemons(self):
        """List the daemons. A child of one looks the same until it has become another program, and is left out."""
        alike = self.processes("daemon")
        found = []
        for process in alike:
            with suppress(psutil.Error):
                if process.parent() not in alike:
                    found.append(process)
        return found

    # The tmux session

    def tmux(self, *arguments, missing_ok=False):
        """Run a tmux command, which must succeed. With `missing_ok`, a target that is not there gives no output."""
        done = subprocess.run(["tmux", *arguments], env=self.env, capture_output=True, text=True)
        if missing_ok and _TMUX_TARGET_IS_MISSING.search(done.stderr):
            return ""
        assert done.returncode == 0, f"tmux {arguments} failed: {done.stderr}"
        return done.stdout

    def windows(self):
        """Return the ids of the session's windows, by name. Without a session there are none."""
        listing = self.tmux("list-windows", "-t", "=autoresearch", "-F", "#{window_id} #{window_name}", missing_ok=True)
        windows = {}
        for line in listing.splitlines():
            window_id, _, name = line.partition(" ")
            windows[name] = window_id
        return windows

    def window(self, name="app"):
        """Wait for a project's window, whatever its mark, and return its id."""
        with_any_mark = re.compile(f"{re.escape(name)}( .)?")

        def matching_ids():
            return [window_id for title, window_id in self.windows().items() if with_any_mark.fullmatch(title)]

        return wait_for(matching_ids, f"the window of {name}")[0]

    def window_names(self):
        """List the windows' names, without the marks of states that come and go."""
        return [_PASSING_MARK.sub("", name) for name in self.windows()]

    def screen(self, target, missing_ok=False):
        return self.tmux("capture-pane", "-p", "-J", "-S", "-200", "-t", target, missing_ok=missing_ok)

    def wait_on_screen(self, target, *texts):
        def shows_them_all():
            screen = self.screen(target, missing_ok=True)
            return all(text in screen for text in texts)

        wait_for(shows_them_all, lambda: f"{texts} in\n{self.screen(target)}")


def wait_for(condition, what="the condition", seconds=90):
    """Poll until `condition` gives something true, and return that. `what` may be a function, called on a timeout."""
    deadline = time.monotonic() + seconds
    while True:
        result = condition()
        if result:
            return result
        if time.monotonic() >= deadline:
            description = what() if callable(what) else what
            raise AssertionError(f"timed out waiting for {description}")
        time.sleep(0.05)


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def until_released(name="go"):
    """Return shell that tells the test where it is, and waits there."""
    return f'touch "$SHARED/at-{name}"; until [ -e "$SHARED/{name}" ]; do sleep 0.05; done'


def says(**answer):
    """Return shell that prints an agent's last line."""
    return f"cat <<'END'\n{json.dumps(answer)}\nEND"


def verdicts(rows):
    return [(row["status"], row["reason"]) for row in rows]


def _without_none(keys):
    return {key: value for key, value in keys.items() if value is not None}


def _text_or_nothing(file):
    if not file.exists():
        return ""
    return file.read_text()


def _read_log(file):
    """Read the rows that are whole. Some tests damage the log, and a running worker may be half way through a line."""
    if not file.exists():
        return []
    whole_lines = file.read_bytes().split(b"\n")[:-1]
    rows = []
    for line in whole_lines:
        with suppress(ValueError):
            rows.append(json.loads(line))
    return rows
