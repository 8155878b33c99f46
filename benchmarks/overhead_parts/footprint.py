"""What the daemon and its workers use of the machine: at rest, with many projects, and over many experiments."""

import time
from collections import Counter
from contextlib import closing
from itertools import pairwise

from harness.world import World, says, until_released, wait_for

from overhead_parts.figure import Figure
from overhead_parts.samples import ENDLESS, HIGH_START, WIN

IDLE_SECONDS = 120
IDLE_CPU_SHARE = 0.005
MOST_MEGABYTES = 40
SESSION_UP_SECONDS = 5

RESERVED_USD = 5
COST_USD = 0.005


def idle():
    yield from idle_with(projects=3)
    yield from idle_with(projects=50)


def idle_with(projects):
    """Measure a session in which every project is done."""
    with closing(World()) as world:
        world.always("echo 90 > value.txt")
        start_session(world, projects, {"daily_usd": 1000}, stop={"experiments": 1})
        wait_for(lambda: count_done(world) == projects, seconds=900)
        time.sleep(IDLE_SECONDS)  # After work, everything stays alert for a while.

        processes = world.processes()
        before = cpu_seconds(processes)
        time.sleep(IDLE_SECONDS)
        share = (cpu_seconds(processes) - before) / IDLE_SECONDS
        largest = max(megabytes(process) for process in processes)

    yield Figure(
        f"idle, {projects} projects: CPU, tmux included",
        f"{share:.2%} of a core",
        target=f"{IDLE_CPU_SHARE:.1%}",
        met=share < IDLE_CPU_SHARE,
    )
    yield Figure(
        f"idle, {projects} projects: largest process",
        f"{largest:.0f} MB",
        target=f"{MOST_MEGABYTES} MB",
        met=largest < MOST_MEGABYTES,
    )


def crowd(projects=50, each=2):
    """See whether turns are fair when there is money for `each` experiments a project, but only for one at a time."""
    experiments = projects * each
    budget = {"daily_usd": RESERVED_USD + (experiments - 1) * COST_USD, "experiment_usd": RESERVED_USD}
    with closing(World()) as world:
        world.always(f"echo $((100 - N)) > value.txt\n{says(cost_usd=COST_USD)}")
        seconds = start_session(world, projects, budget, **ENDLESS)
        wait_for(lambda: len(world.rows()) == experiments, seconds=900)
        wins = Counter(row["project"] for row in world.rows() if row["status"] == "keep")

    yield Figure(
        f"{projects} projects: session up",
        f"{seconds:.1f} s",
        target=f"{SESSION_UP_SECONDS} s",
        met=seconds <= SESSION_UP_SECONDS,
    )
    yield Figure(
        f"{projects} projects, money for {experiments} experiments",
        f"{len(wins)} had {min(wins.values())} to {max(wins.values())} each",
        met=set(wins.values()) == {each},
    )


def endurance(experiments=2000):
    """Look at one worker three times in a long run, each time while its agent waits."""
    stops = [experiments // 4, experiments // 2, experiments]
    memory = []
    descriptors = []
    children = []
    with closing(World()) as world:
        world.app(HIGH_START, **ENDLESS)
        world.always(agent_that_waits_at(stops))
        world.cli("start")
        for stop in stops:
            wait_for((world.shared / f"at-{stop}").exists, seconds=3600)
            (worker,) = world.processes("pane", "worker")
            memory.append(megabytes(worker))
            descriptors.append(worker.num_fds())
            children.append(len(worker.children()))
            world.release(str(stop))

    when = "at experiments " + ", ".join(map(str, stops))
    largest = max(memory)
    yield Figure("a busy worker", f"{largest:.1f} MB", target=f"{MOST_MEGABYTES} MB", met=largest < MOST_MEGABYTES)
    yield no_growth(f"MB {when}", memory, slack=1)
    yield no_growth(f"descriptors {when}", descriptors)
    yield no_growth(f"children {when}", children)


def agent_that_waits_at(stops):
    """Return shell that wins one experiment in three, and breaks the checks in the others."""
    numbers = "|".join(map(str, stops))
    return f"""
case $N in {numbers}) {until_released("$N")} ;; esac
{WIN}
[ $((N % 3)) = 0 ] || touch broken
"""


def no_growth(what, values, slack=0):
    shown = ", ".join(f"{value:.3g}" for value in values)
    met = all(later <= earlier + slack for earlier, later in pairwise(values))
    return Figure(what, shown, target="no growth", met=met)


def start_session(world, projects, budget, **keys):
    """Start the daemon on so many projects, and return how long it took until each had its window."""
    repos = [world.repo(f"p{number}") for number in range(projects)]
    configs = [world.project(repo, **keys) for repo in repos]
    world.configure(*configs, poll_seconds=None, budget=budget)
    windows = projects + 1  # The overview has one too.

    started = time.perf_counter()
    world.spawn("start")
    wait_for(lambda: len(world.windows()) == windows)
    return time.perf_counter() - started


def count_done(world):
    return len([name for name in world.windows() if name.endswith("✓")])


def cpu_seconds(processes):
    """Add up the CPU time of these processes, and of their children that have ended."""
    total = 0.0
    for process in processes:
        times = process.cpu_times()
        total += times.user + times.system + times.children_user + times.children_system
    return total


def megabytes(process):
    return process.memory_info().rss / 1e6
