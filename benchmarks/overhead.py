"""What the program itself costs, each figure beside its floor.

    python benchmarks/overhead.py [commands] [experiment] [idle] [crowd] [endurance]

Everything runs in temporary homes, with a shell script for an agent.
"""

import json
import statistics
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing
from itertools import pairwise
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from harness.world import SAMPLE, World, says, wait_for

ROUNDS = 25
LONG_LOG = 100_000
IDLE_SECONDS = 120
ENDLESS = {"stop": {"without_gain": 10**6}, "stuck": {"action": "continue"}}
WIN = "echo $((1000000 - N)) > value.txt"
PAYLOAD = {"session_id": "s1", "transcript_path": "/none.jsonl", "context_window": {"remaining_percentage": 99}}


def report(what, figure, floor="", target="", *, met=True):
    print(f"{what:<48} {figure:<28} {floor:<22} {target:<12} {'' if met else 'MISSED'}".rstrip(), flush=True)


def against(what, seconds, floor, factor, allowance=0.0):
    target = f"{factor:g}x" + f" + {allowance * 1000:.0f} ms" * bool(allowance)
    figure = f"{seconds * 1000:.0f} ms, {seconds / floor:.2f}x"
    report(what, figure, f"floor {floor * 1000:.0f} ms", target, met=seconds <= factor * floor + allowance)


def timed(world, *command, stdin=""):
    started = time.perf_counter()
    subprocess.run(command, env=world.env, cwd=world.home, input=stdin, text=True, capture_output=True, check=True)
    return time.perf_counter() - started


def medians(cases, rounds=ROUNDS):
    """The cases take turns, so that a busy moment falls on all alike. The first round warms up."""
    times = [{name: case() for name, case in cases.items()} for _ in range(rounds + 1)][1:]
    return {name: statistics.median(each[name] for each in times) for name in cases}


def sample_world(files=100, experiments=0):
    """One project with its baseline proved, and so many experiments in its log."""
    world = World()
    filler = {f"src/{number // 100}/{number}.txt": f"{number}\n" * 20 for number in range(files - len(SAMPLE))}
    world.sample = world.repo(files=SAMPLE | {"value.txt": "1000000\n"})
    world.sample.write(filler)
    world.sample.git("add", ".")
    world.sample.git("commit", "-qm", "more files")
    world.configure(world.project(world.sample, benchmarks=None, **ENDLESS), poll_seconds=None)
    world.always(WIN)
    world.run("true")
    if experiments:
        lengthen_log(world, experiments)
    return world


def lengthen_log(world, experiments):
    """With copies of the real rows of a loser and, one time in ten, a winner."""
    known = len(world.rows(None))
    world.run(f"echo 2000000 > value.txt\n{says(description='try a heap', learned='it is slower')}", WIN)
    real = world.rows(None)[known:]
    cut = max(index for index, row in enumerate(real) if row["type"] == "start")
    with (world.state / "log.jsonl").open("a") as log:
        for number in range(4, experiments + 1):
            for row in real[:cut] if number % 10 else real[cut:]:
                log.write(json.dumps(row | {"id": number} if "id" in row else row) + "\n")
    started = time.perf_counter()
    world.cli("status")
    report(f"first `status` on {experiments:,}, with no checkpoint", f"{time.perf_counter() - started:.1f} s")


def commands():
    with closing(sample_world()) as short, closing(sample_world(experiments=LONG_LOG)) as long, closing(World()) as new:
        new.app()
        for world in (short, long):
            world.cli("pause", "app")
        long.cli("start")
        long.wait_on_screen(long.window(), "paused")

        def hook_that_starts():
            seconds = timed(short, "autoresearchd", "hook", stdin=json.dumps(PAYLOAD))
            wait_for(lambda: short.windows().get("app ="))
            short.cli("stop")
            (short.state / "off").unlink()
            return seconds

        cases = {
            "bare": lambda: timed(new, sys.executable, "-c", "pass"),
            "hook": lambda: timed(long, "autoresearchd", "hook", stdin=json.dumps(PAYLOAD)),
            "hook, starting the daemon": hook_that_starts,
            "statusline": lambda: timed(long, "autoresearchd", "statusline", stdin=json.dumps(PAYLOAD)),
            "empty": lambda: timed(new, "autoresearchd", "status"),
            "long": lambda: timed(long, "autoresearchd", "status"),
        }
        times = medians(cases)
    for name in ("hook", "hook, starting the daemon", "statusline"):
        against(name, times[name], times["bare"], 4)
    against("status, empty log", times["empty"], times["bare"], 12)
    against(f"status, {LONG_LOG:,} experiments", times["long"], times["empty"], 2)


def bare_git(world):
    """Three worktrees, made and removed, a commit and a merge."""
    script = """set -e; cd app
        git worktree add -q --detach ../w0 main
        echo x >> ../w0/notes.txt; git -C ../w0 commit -qam x; commit=$(git -C ../w0 rev-parse HEAD)
        git worktree add -q --detach ../w1 main; git worktree add -q --detach ../w2 $commit
        git merge -q --ff-only $commit
        for each in 0 1 2; do git worktree remove --force ../w$each; done"""
    return timed(world, "sh", "-c", script)


def one_experiment(world):
    """From one verdict to the next in a running worker, so it has all that lies between two experiments too."""
    worker = world.spawn("run", "app", "-n", 2)
    moments = [time.perf_counter() for line in worker.stdout if " keep (improved) " in line]
    assert worker.wait() == 0, worker.stderr.read()
    return moments[1] - moments[0]


def experiment():
    for files, rounds in ((100, ROUNDS), (20_000, 11)):
        with closing(sample_world(files)) as world, closing(sample_world(files)) as twin:
            cases = {"floor": lambda: bare_git(twin), "ours": lambda: one_experiment(world)}
            times = medians(cases | {"whole": lambda: timed(world, "autoresearchd", "run", "app", "-n", "1")}, rounds)
        against(f"an experiment, {files:,} files", times["ours"], times["floor"], 1.3, 0.2)
        report("  as `run -n 1`, with start-up", f"{times['whole'] * 1000:.0f} ms")
    with closing(sample_world()) as short, closing(sample_world(experiments=LONG_LOG)) as long:
        times = medians({"short": lambda: one_experiment(short), "long": lambda: one_experiment(long)})
    against(f"an experiment, {LONG_LOG:,} in the log", times["long"], times["short"], 1.2)


def session_of(world, projects, budget, **keys):
    """Starts the daemon. Returns how long it took until each project had its window."""
    repos = [world.repo(f"p{number}") for number in range(projects)]
    world.configure(*(world.project(repo, **keys) for repo in repos), poll_seconds=None, budget=budget)
    started = time.perf_counter()
    world.spawn("start")
    wait_for(lambda: len(world.windows()) == projects + 1)
    return time.perf_counter() - started


def cpu_seconds(processes):
    """Children that have ended count too."""
    return sum(sum(process.cpu_times()[:4]) for process in processes)


def idle():
    for projects in (3, 50):
        with closing(World()) as world:
            world.always("echo 90 > value.txt")
            session_of(world, projects, {"daily_usd": 1000}, stop={"experiments": 1})
            wait_for(lambda: sum("✓" in name for name in world.windows()) == projects, seconds=900)  # noqa: B023
            time.sleep(IDLE_SECONDS)  # After work, everything stays alert for a while.
            processes = world.processes()
            before = cpu_seconds(processes)
            time.sleep(IDLE_SECONDS)
            share = (cpu_seconds(processes) - before) / IDLE_SECONDS
            memory = max(process.memory_info().rss for process in processes) / 1e6
        report(
            f"idle, {projects} projects: CPU, tmux included", f"{share:.2%} of a core", "", "0.5%", met=share < 0.005
        )
        report(f"idle, {projects} projects: largest process", f"{memory:.0f} MB", "", "45 MB", met=memory <= 45)


def crowd(projects=50, each=2):
    """There is money for `each` experiments a project, but only for one at a time."""
    with closing(World()) as world:
        budget = {"daily_usd": 5 + (projects * each - 1) / 200, "experiment_usd": 5}
        world.always(f"echo $((100 - N)) > value.txt\n{says(cost_usd=0.005)}")
        seconds = session_of(world, projects, budget, **ENDLESS)
        wait_for(lambda: len(world.rows()) == projects * each, seconds=900)
        turns = Counter(row["project"] for row in world.rows() if row["status"] == "keep")
    report(f"{projects} projects: session up", f"{seconds:.1f} s", "", "5 s", met=seconds <= 5)
    figure = f"{len(turns)} had {min(turns.values())} to {max(turns.values())} each"
    report(f"{projects} projects, money for {projects * each} experiments", figure, met=set(turns.values()) == {each})


def endurance(experiments=2000):
    with closing(World()) as world:
        world.app({"value.txt": "1000000\n"}, **ENDLESS)
        gate = 'touch "$SHARED/at-$N"; until [ -e "$SHARED/$N" ]; do sleep 0.05; done'
        stops = [experiments // 4, experiments // 2, experiments]
        world.always(
            f"case $N in {'|'.join(map(str, stops))}) {gate} ;; esac\n{WIN}\n[ $((N % 3)) = 0 ] || touch broken"
        )
        world.cli("start")
        seen = []
        for stop in stops:
            wait_for((world.shared / f"at-{stop}").exists, seconds=3600)
            (worker,) = world.processes("pane", "worker")
            seen.append((worker.memory_info().rss / 1e6, worker.num_fds(), len(worker.children())))
            world.release(str(stop))
    for index, (what, slack) in enumerate((("MB", 1), ("descriptors", 0), ("children", 0))):
        values = [each[index] for each in seen]
        figure = ", ".join(f"{value:.3g}" for value in values)
        met = all(later <= earlier + slack for earlier, later in pairwise(values))
        report(f"{what} at experiments {', '.join(map(str, stops))}", figure, "", "no growth", met=met)


PARTS = {part.__name__: part for part in (commands, experiment, idle, crowd, endurance)}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - PARTS.keys():
        sys.exit(f"There is no part {min(unknown)}. Choose from: {', '.join(PARTS)}")
    print(f"Python {sys.version.split()[0]}, {psutil.cpu_count()} cores, load {psutil.getloadavg()[0]:.1f}")
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()
