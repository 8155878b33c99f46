"""Aims a git command of the user's at a landing, again and again, and checks their checkout after each.

    python benchmarks/races.py [--trials 300] [--seed 1]

Each command starts at a random moment of a landing. Half are also suspended for a moment, as on a busy machine.
Where a landing reports a tear, the user runs the command that it gives.
"""

import argparse
import os
import random
import signal
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from harness.world import World

from autoresearchd.git import landing
from autoresearchd.git.repository import Repository

SHARE_STALLED = 0.5
LATEST_STALL = 0.003  # Seconds after the command starts.
LONGEST_STALL = 0.2
# The branch that the user is on, and what they type. They have edited notes.txt.
RACES = [
    ("main", "switch -c new"),
    ("main", "switch feature"),
    ("main", "checkout --detach"),
    ("feature", "switch main"),
    ("main", "add notes.txt"),
    ("main", "commit -am mine"),
    ("main", "reset"),
    ("main", "reset --hard"),
    ("main", "restore --staged ."),
    ("main", "stash"),
    ("main", "add -A"),
    ("main", "clean -fdx"),
]
# Under `merge: branch` we move a branch of ours. Here that is main, and the user is elsewhere.
RACES_WITH_OWN_BRANCH = [("feature", "switch main"), ("feature", "commit -am mine")]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=300, help="for each command")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()

    world = World()
    os.environ.clear()
    os.environ.update(world.env)
    total = Counter()
    try:
        race = Race(world, random.Random(options.seed))
        for branch, command in RACES:
            total += run_trials(race, branch, command, options.trials)
        print("With a branch of ours:")
        race.has_own_branch = True
        for branch, command in RACES_WITH_OWN_BRANCH:
            total += run_trials(race, branch, command, options.trials)
    finally:
        del os.environ["TMUX_TMPDIR"]  # The world ends every process that carries it.
        world.close()
    if total["landed"] == 0:
        sys.exit("Missed: no winner landed, so nothing was raced")
    return total["faults"] > 0


def run_trials(race, branch, command, trials):
    """Race one command against landings, and print how they ended."""
    tally = Counter(landed=0, refused=0, torn=0, faults=0)
    for _ in range(trials):
        tally.update(race.trial(branch, command))
    counts = "".join(f"{count:6} {what}" for what, count in tally.items())
    print(f"git {command:20}{counts}", flush=True)
    return tally


class Race:
    """A repository with a winner to land, and a user who works in it."""

    def __init__(self, world, dice):
        self.dice = dice
        self.has_own_branch = False
        self.tears = []
        self.repo = world.repo(files={"value.txt": "100\n", "notes.txt": "notes\n", "gone.txt": "gone\n"})
        self.repository = Repository(str(self.repo.path))
        self.base = self.repo.tip()
        self.repo.git("rm", "gone.txt")
        self.winner = self.repo.commit({"value.txt": "90\n", "new.txt": "new\n"}, "experiment")
        self.landing_seconds = self.time_a_landing()

    def time_a_landing(self):
        self.set_up("main")
        began = time.monotonic()
        assert self.land()
        return time.monotonic() - began

    def trial(self, branch, command):
        """Run one race, and list the columns that it counts in."""
        self.set_up(branch)
        with ThreadPoolExecutor(1) as pool:
            exit_code = pool.submit(self.run_as_user, command)
            landed = self.land()
        for tear in self.tears:
            subprocess.run(tear.command, shell=True, check=True, capture_output=True)
        faults = self.faults(command, landed)
        for fault in faults:
            print(f"git {command}: {fault}", file=sys.stderr)

        columns = []
        if landed:
            columns.append("landed")
        if exit_code.result() != 0:
            columns.append("refused")
        if self.tears:
            columns.append("torn")
        if faults:
            columns.append("faults")
        return columns

    def set_up(self, branch):
        git = self.repo.git
        git("checkout", "-f", "-B", "main", self.base)
        git("clean", "-f")
        git("branch", "-D", "new", check=False)
        git("stash", "clear")
        git("branch", "-f", "feature")
        git("switch", branch)
        self.repo.write({"notes.txt": "mine\n"})

    def land(self):
        self.tears = []
        move = landing.move_unused if self.has_own_branch else landing.land
        return move(self.repository, "main", self.base, self.winner, self.tears.append) is None

    def run_as_user(self, command):
        time.sleep(self.dice.uniform(0, self.landing_seconds))
        git = subprocess.Popen(
            ["git", *command.split()], cwd=self.repo.path, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        if self.dice.random() < SHARE_STALLED:
            time.sleep(self.dice.uniform(0, LATEST_STALL))
            git.send_signal(signal.SIGSTOP)
            time.sleep(self.dice.uniform(0, LONGEST_STALL))
            git.send_signal(signal.SIGCONT)
        return git.wait()

    def faults(self, command, landed):
        found = []
        if changed := self.shown_as_changed() - {"notes.txt"}:
            found.append(f"shown as changed: {changed}")
        committed = self.committed_or_stashed()
        if set(committed) - {"notes.txt"}:
            found.append(f"their commit or stash holds {committed}")
        if "--hard" not in command and not self.has_their_edit():
            found.append("their edit is lost")
        if landed != self.repository.contains("main", self.winner):
            found.append("the answer is wrong")
        if not landed and self.is_on_another_branch():
            found.append("it landed on another branch")
        if self.repo.leftovers():
            found.append("a lock is left")
        return found

    def shown_as_changed(self):
        return {line.split()[-1] for line in self.repo.git("status", "--short").splitlines()}

    def committed_or_stashed(self):
        return self.repo.git("log", "--all", "--format=", "--name-only", "--first-parent", "--not", self.winner).split()

    def has_their_edit(self):
        on_disk = self.repo.read("notes.txt").strip()
        stashed = self.repo.git("show", "stash:notes.txt", check=False)
        return "mine" in (on_disk, stashed)

    def is_on_another_branch(self):
        branches = self.repo.git("branch", "--contains", self.winner, "--format=%(refname)")
        return branches not in ("", "refs/heads/main")


if __name__ == "__main__":
    sys.exit(main())
