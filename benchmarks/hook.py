"""What `hook` and `statusline` cost, against a bare interpreter: python benchmarks/hook.py"""

import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
from contextlib import ExitStack

from autoresearchd.state import live, locks, paths, spawn

ROUNDS = 40
LOG_ROWS = 1_000_000
PAYLOAD = {"session_id": "s1", "transcript_path": "/none.jsonl", "context_window": {"remaining_percentage": 41}}
ROW = {"v": 1, "type": "experiment", "project": "app", "id": 1, "status": "keep", "description": "x" * 200}
UNREAD = "hook, the whole log unread"
COMMANDS = {
    "python -c pass": [sys.executable, "-c", "pass"],
    "hook": spawn.own_command("hook"),
    UNREAD: spawn.own_command("hook"),
    "statusline": spawn.own_command("statusline"),
    "statusline --wrap true": spawn.own_command("statusline", "--wrap", "true"),
}


def cpu_ms(command: list[str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, input=json.dumps(PAYLOAD).encode(), stdout=subprocess.DEVNULL, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return 1000 * (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)


def main() -> None:
    with ExitStack() as stack:
        home = stack.enter_context(tempfile.TemporaryDirectory())
        os.environ.clear()
        os.environ["HOME"] = home
        stack.enter_context(locks.hold(locks.DAEMON))  # As if a daemon ran, so that none is started.
        paths.default_config().write_text("projects: []\n")
        with paths.log_file().open("w") as log:
            log.writelines([json.dumps(ROW) + "\n"] * LOG_ROWS)
        print(f"Median CPU time of {ROUNDS} interleaved runs, with a log of {paths.log_file().stat().st_size >> 20} MB")
        times: dict[str, list[float]] = {name: [] for name in COMMANDS}
        for _ in range(ROUNDS):
            for name, command in COMMANDS.items():
                if name == UNREAD:
                    live.file("told").unlink()
                times[name].append(cpu_ms(command))
    bare = statistics.median(times["python -c pass"])
    for name, each in times.items():
        print(f"{name:<28}{statistics.median(each):6.1f} ms {statistics.median(each) / bare:5.1f}x")


if __name__ == "__main__":
    main()
