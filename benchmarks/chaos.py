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
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from harness.promises import broken_promises
from harness.user import User
from harness.world import SAMPLE, World, is_gone, wait_for

VICTIMS = ["worker", "worker", "daemon", "tmux", "reboot"]
KILLS_PER_WORLD = 20
LONGEST_WAIT = 2.0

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


class Round:
    """One world with one project, and a series of kills in it."""

    def __init__(self, world, seed):
        self.world, self.dice, self.tally = world, random.Random(seed), Counter()
        self.repo = world.repo(files=SAMPLE | {"value.txt": "10000\n"})
        self.user = User(self.repo, random.Random(seed))
        project = world.project(self.repo, rework=0, stuck={"action": "continue"}, stop={"without_gain": 10**6})
        world.configure(project, budget={"daily_usd": 10**6}, sandbox=self.dice.choice(["auto", False]))
        world.always(AGENT)
        self.steer("pause")
        world.cli("start")

    def kill_and_check(self, victim):
        self.steer("resume")
        with self.user_at_work():
            starts = len(self.world.rows("start"))
            wait_for(lambda: len(self.world.rows("start")) > starts, "an experiment to start")
            time.sleep(self.dice.uniform(0, LONGEST_WAIT))
            doomed = self.kill(victim)
        self.tally[f"killed: {victim}"] += 1
        self.tally[f"last row at the kill: {self.world.rows(None)[-1]['type']}"] += 1
        wait_for(lambda: all(map(is_gone, doomed)))
        self.steer("pause")
        if victim == "reboot" and self.user.clears_up_after_a_power_cut():
            self.tally["power cuts inside git's update of the checkout"] += 1
        if victim in ("daemon", "reboot"):
            self.world.cli("start")
        wait_for(self.is_resting, "the worker to come back")
        return broken_promises(self.world, self.repo) + self.user.losses()

    def kill(self, victim):
        world = self.world
        if victim == "tmux":
            doomed = [psutil.Process(int(world.tmux("display", "-p", "#{pid}")))]
            doomed_too = world.processes("pane")
        else:
            doomed, doomed_too = (
                world.processes(*{"reboot": [], "daemon": ["daemon"], "worker": ["worker"]}[victim]),
                [],
            )
        if victim == "reboot":
            doomed = self.freeze_all()
        for process in doomed:
            with suppress(psutil.Error):
                process.kill()
        return doomed + doomed_too

    def freeze_all(self):
        """In a power cut nothing gets to react to another's death. The user's own git command is spared."""
        frozen = set()
        with self.user.between_commands:
            while fresh := set(self.world.processes()) - frozen:
                for process in fresh:
                    with suppress(psutil.Error):
                        process.suspend()
                frozen |= fresh
        return list(frozen)

    def is_resting(self):
        for file in (self.world.state / "live").glob("project-*.json"):
            worker = json.loads(file.read_text())
            return worker["state"] == "paused" and worker["pid"] in [
                each.pid for each in self.world.processes("worker")
            ]
        return False

    def steer(self, kind):
        """The row that `pause` or `resume` writes, without waiting for Python to start."""
        self.world.state.mkdir(mode=0o700, exist_ok=True)
        row = {"v": 1, "type": kind, "time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()), "project": "app"}
        with (self.world.state / "log.jsonl").open("a") as log:
            log.write(json.dumps(row) + "\n")

    @contextmanager
    def user_at_work(self):
        done = threading.Event()

        def work():
            while not done.wait(self.user.dice.expovariate(1 / 0.5)):
                self.user.act()

        with ThreadPoolExecutor(1) as pool:
            working = pool.submit(work)
            try:
                yield
            finally:
                done.set()
                working.result()


def one_world(seed, kills):
    world = World()
    try:
        series, violations = Round(world, seed), []
        victims = [victim for _ in range(kills) for victim in series.dice.sample(VICTIMS, len(VICTIMS))][:kills]
        for number, victim in enumerate(victims, 1):
            try:
                broken = series.kill_and_check(victim)
            except AssertionError as error:
                broken = [f"{error}\n{world.cli('status').stdout}"]
            violations += [f"seed {seed}, kill {number} ({victim}): {each}" for each in broken]
            if violations:
                break
        series.tally.update(f"experiments: {row['status']} ({row['reason']})" for row in world.json("log"))
        series.tally["commands of the user's"] += series.user.commands
        return series.tally, violations
    finally:
        world.close()


def chaos(kills, seed, jobs):
    sizes = [min(KILLS_PER_WORLD, kills - done) for done in range(0, kills, KILLS_PER_WORLD)]
    tally, violations = Counter(), []
    with ThreadPoolExecutor(jobs) as pool:
        for counted, broken in pool.map(one_world, range(seed * 1000, seed * 1000 + len(sizes)), sizes):
            tally += counted
            violations += broken
            print(*broken or ["."], sep="\n", file=sys.stderr, flush=True)
    return tally, violations


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("--kills", 500), ("--seed", 1), ("--jobs", 2)):
        parser.add_argument(name, type=int, default=default)
    tally, violations = chaos(**vars(parser.parse_args()))
    for what, count in sorted(tally.items()):
        print(f"{count:6}  {what}")
    print(f"{len(violations):6}  violations")
    return bool(violations)


if __name__ == "__main__":
    sys.exit(main())
