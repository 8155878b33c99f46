"""How long the commands and an experiment take."""

import json
import statistics
import subprocess
import sys
import time
from contextlib import closing

from harness.world import World, wait_for

from overhead_parts.figure import Figure, against_floor, milliseconds
from overhead_parts.samples import lengthen_log, sample_world

ROUNDS = 25
LONG_LOG = 100_000
SESSION = json.dumps(
    {"session_id": "s1", "transcript_path": "/none.jsonl", "context_window": {"remaining_percentage": 99}}
)

# The least that an experiment asks of git: three worktrees, made and removed, a commit and a merge.
BARE_GIT = """
set -e; cd app
git worktree add -q --detach ../w0 main
echo x >> ../w0/notes.txt; git -C ../w0 commit -qam x; commit=$(git -C ../w0 rev-parse HEAD)
git worktree add -q --detach ../w1 main; git worktree add -q --detach ../w2 $commit
git merge -q --ff-only $commit
for each in 0 1 2; do git worktree remove --force ../w$each; done
"""


def commands():
    """Time the hook, the status line and `status` against a Python that does nothing."""
    with closing(sample_world()) as short, closing(sample_world()) as long, closing(World()) as new:
        lengthen_log(long, LONG_LOG)
        yield first_status(long)
        new.app()
        short.cli("pause", "app")
        long.cli("pause", "app")
        long.cli("start")
        long.wait_on_screen(long.window(), "paused")

        cases = {
            "bare": lambda: timed(new, sys.executable, "-c", "pass"),
            "hook": lambda: timed(long, "autoresearchd", "hook", stdin=SESSION),
            "hook, starting the daemon": lambda: hook_that_starts_the_daemon(short),
            "statusline": lambda: timed(long, "autoresearchd", "statusline", stdin=SESSION),
            "empty": lambda: timed(new, "autoresearchd", "status"),
            "long": lambda: timed(long, "autoresearchd", "status"),
        }
        times = medians(cases)

    for name in ("hook", "hook, starting the daemon", "statusline"):
        yield against_floor(name, times[name], times["bare"], factor=3)
    yield against_floor("status, empty log", times["empty"], times["bare"], factor=8)
    yield against_floor(f"status, {LONG_LOG:,} experiments", times["long"], times["bare"], factor=8)


def experiment():
    yield from experiment_against_git(files=100, rounds=ROUNDS)
    yield from experiment_against_git(files=20_000, rounds=11)
    yield from experiment_with_a_long_log()


def experiment_against_git(files, rounds):
    with closing(sample_world(files)) as world, closing(sample_world(files)) as twin:
        cases = {
            "floor": lambda: timed(twin, "sh", "-c", BARE_GIT),
            "ours": lambda: one_experiment(world),
            "whole": lambda: timed(world, "autoresearchd", "run", "app", "-n", "1"),
        }
        times = medians(cases, rounds)
    yield against_floor(f"an experiment, {files:,} files", times["ours"], times["floor"], factor=1.3, allowance=0.2)
    yield Figure("  as `run -n 1`, with start-up", milliseconds(times["whole"]))


def experiment_with_a_long_log():
    with closing(sample_world()) as short, closing(sample_world()) as long:
        lengthen_log(long, LONG_LOG)
        yield first_status(long)
        times = medians({"short": lambda: one_experiment(short), "long": lambda: one_experiment(long)})
    yield against_floor(f"an experiment, {LONG_LOG:,} in the log", times["long"], times["short"], factor=1.2)


def first_status(world):
    """Time the `status` that reads the whole of a long log, and so saves a checkpoint for the later ones."""
    seconds = timed(world, "autoresearchd", "status")
    return Figure(f"first `status` on {LONG_LOG:,}, with no checkpoint", f"{seconds:.1f} s")


def hook_that_starts_the_daemon(world):
    """Time the hook, and then stop the daemon and clear the off switch for the next round."""
    seconds = timed(world, "autoresearchd", "hook", stdin=SESSION)
    wait_for(lambda: "app =" in world.windows())
    world.cli("stop")
    (world.state / "off").unlink()
    return seconds


def one_experiment(world):
    """Time a running worker from one verdict to the next, which includes all that lies between two experiments."""
    worker = world.spawn("run", "app", "-n", 2)
    moments = []
    for line in worker.stdout:
        if " keep (improved) " in line:
            moments.append(time.perf_counter())
    assert worker.wait() == 0, worker.stderr.read()
    first, second = moments
    return second - first


def timed(world, *command, stdin=""):
    started = time.perf_counter()
    subprocess.run(command, env=world.env, cwd=world.home, input=stdin, text=True, capture_output=True, check=True)
    return time.perf_counter() - started


def medians(cases, rounds=ROUNDS):
    """Return each case's median time. The cases take turns, so that a busy moment falls on all alike."""
    for warm_up in cases.values():
        warm_up()
    times = {name: [] for name in cases}
    for _ in range(rounds):
        for name, case in cases.items():
            times[name].append(case())
    return {name: statistics.median(seconds) for name, seconds in times.items()}
