"""Kills parts of a running system at random moments while a user works, and checks every promise after each kill.

    python benchmarks/chaos.py [--kills 500] [--seed 1] [--jobs 2]

The seed fixes what is killed, after how long, and what the user does. Where a kill falls also depends on the machine.
"""

import argparse
import json
import random
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from enum import StrEnum
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from harness.logs import line
from harness.promises import broken_promises
from harness.user import User
from harness.world import SAMPLE, World, is_gone, wait_for


class Victim(StrEnum):
    WORKER = "worker"
    DAEMON = "daemon"
    TMUX = "tmux"
    REBOOT = "reboot"  # Everything at once, as in a power cut.


VICTIMS = [Victim.WORKER, Victim.WORKER, Victim.DAEMON, Victim.TMUX, Victim.REBOOT]
KILLS_PER_WORLD = 20
WORLDS_PER_SEED = 1000
LONGEST_WAIT_SECONDS = 2.0
USERS_MEAN_PAUSE_SECONDS = 0.5

# Most experiments win, so that many kills fall in or near a landing. The others cheat, break or lose.
AGENT = """
(setsid sleep 600 &)
echo $((10000 - N)) > value.txt
case $((N % 8)) in
  3) echo 'echo METRIC score=1' > bench.sh ;;
  5) touch broken ;;
  7) echo 99999 > value.txt ;;
esac
echo '{"description": "a gain of a million per cent", "cost_usd": 0.01}'
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()

    tally, violations = chaos(options.kills, options.seed, options.jobs)
    for what, count in sorted(tally.items()):
        print(f"{count:6}  {what}")
    print(f"{len(violations):6}  violations")
    if violations:
        sys.exit(1)


def chaos(kills, seed, jobs):
    """Share the kills out among worlds. Return a tally of what happened, and the promises that were broken."""
    shares = [min(KILLS_PER_WORLD, kills - done) for done in range(0, kills, KILLS_PER_WORLD)]
    seeds = [seed * WORLDS_PER_SEED + number for number in range(len(shares))]
    tally = Counter()
    violations = []
    with ThreadPoolExecutor(jobs) as pool:
        for counted, broken in pool.map(one_world, seeds, shares):
            tally += counted
            violations += broken
            print("\n".join(broken) or ".", file=sys.stderr, flush=True)
    return tally, violations


def one_world(seed, kills):
    with closing(World()) as world:
        series = Series(world, seed)
        violations = series.run(kills)
        series.count_work()
        return series.tally, violations


class Series:
    """A series of kills in one world with one project."""

    def __init__(self, world, seed):
        self.world = world
        self.seed = seed
        self.dice = random.Random(seed)
        self.tally = Counter()
        self.repo = world.repo(files=SAMPLE | {"value.txt": "10000\n"})
        self.user = User(self.repo, random.Random(seed))

        project = world.project(self.repo, rework=0, stuck={"action": "continue"}, stop={"without_gain": 10**6})
        world.configure(project, budget={"daily_usd": 10**6}, sandbox=self.dice.choice(["auto", False]))
        world.always(AGENT)
        self.steer("pause")
        world.cli("start")

    def run(self, kills):
        """Kill so many times, or until a kill breaks promises, which are then returned."""
        for number, victim in enumerate(self.draw_victims(kills), 1):
            try:
                broken = self.kill_and_check(victim)
            except AssertionError as error:
                broken = [f"{error}\n{self.world.cli('status').stdout}"]
            if broken:
                return [f"seed {self.seed}, kill {number} ({victim}): {each}" for each in broken]
        return []

    def draw_victims(self, kills):
        """Draw from one shuffle of `VICTIMS` after another, so that even a short series has them all."""
        victims = []
        for _ in range(kills):
            victims += self.dice.sample(VICTIMS, len(VICTIMS))
        return victims[:kills]

    def kill_and_check(self, victim):
        self.steer("resume")
        with self.user_at_work():
            self.wait_for_a_start()
            time.sleep(self.dice.uniform(0, LONGEST_WAIT_SECONDS))
            dying = self.kill(victim)
        last_row = self.world.rows(None)[-1]
        self.tally[f"killed: {victim}"] += 1
        self.tally[f"last row at the kill: {last_row['type']}"] += 1

        wait_for(lambda: all(map(is_gone, dying)))
        self.bring_to_rest(victim)
        return broken_promises(self.world, self.repo) + self.user.losses()

    def wait_for_a_start(self):
        starts = len(self.world.rows("start"))
        wait_for(lambda: len(self.world.rows("start")) > starts, "an experiment to start")

    def kill(self, victim):
        """Kill the victim, and return the processes that must now end."""
        if victim == Victim.TMUX:
            server = psutil.Process(int(self.world.tmux("display", "-p", "#{pid}")))
            panes = self.world.processes("pane")
            kill_all([server])
            return [server, *panes]
        if victim == Victim.REBOOT:
            everything = self.freeze_all()
            kill_all(everything)
            return everything
        processes = self.world.processes(victim)
        kill_all(processes)
        return processes

    def freeze_all(self):
        """Suspend every process, for in a power cut none reacts to another's death. The user's own git is spared."""
        frozen = set()
        with self.user.between_commands:
            while running := set(self.world.processes()) - frozen:
                for process in running:
                    with suppress(psutil.Error):
                        process.suspend()
                frozen |= running
        return list(frozen)

    def bring_to_rest(self, victim):
        """Do what a user would do after this kill, and wait until the worker is back and paused."""
        self.steer("pause")
        if victim == Victim.REBOOT and self.user.clears_up_after_a_power_cut():
            self.tally["power cuts inside git's update of the checkout"] += 1
        if victim in (Victim.DAEMON, Victim.REBOOT):
            self.world.cli("start")
        wait_for(self.is_resting, "the worker to come back")

    def is_resting(self):
        files = list(self.world.state.glob("live/project-*.json"))
        if not files:
            return False
        worker = json.loads(files[0].read_text())
        if worker["state"] != "paused":
            return False
        return worker["pid"] in [process.pid for process in self.world.processes("worker")]

    def steer(self, kind):
        """Write the row that `pause` or `resume` writes, without waiting for Python to start."""
        self.world.state.mkdir(mode=0o700, exist_ok=True)
        with (self.world.state / "log.jsonl").open("a") as log:
            log.write(line(kind))

    @contextmanager
    def user_at_work(self):
        done = threading.Event()

        def work():
            while not done.wait(self.user.dice.expovariate(1 / USERS_MEAN_PAUSE_SECONDS)):
                self.user.act()

        with ThreadPoolExecutor(1) as pool:
            working = pool.submit(work)
            try:
                yield
            finally:
                done.set()
                working.result()

    def count_work(self):
        """Add to the tally what the experiments came to, and how much the user did."""
        for row in self.world.json("log"):
            self.tally[f"experiments: {row['status']} ({row['reason']})"] += 1
        self.tally["commands of the user's"] += self.user.commands


def kill_all(processes):
    for process in processes:
        with suppress(psutil.Error):
            process.kill()


if __name__ == "__main__":
    main()
