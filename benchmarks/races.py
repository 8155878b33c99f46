"""Aims a git command of the user's at a landing, again and again, and checks their checkout after each.

    python benchmarks/races.py [--trials 300] [--seed 1]

Each command starts at a random moment of a landing. Half are also suspended for a moment, as on a busy machine.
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
]


class Race:
    def __init__(self, world, dice):
        self.world, self.dice = world, dice
        self.repo = world.repo(files={"value.txt": "100\n", "notes.txt": "notes\n", "gone.txt": "gone\n"})
        self.repository, self.base = Repository(str(self.repo.path)), self.repo.tip()
        self.repo.git("rm", "gone.txt")
        self.winner = self.repo.commit({"value.txt": "90\n", "new.txt": "new\n"}, "experiment")
        self.set_up("main")
        began = time.monotonic()
        assert self.land() is None
        self.seconds = time.monotonic() - began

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
        return landing.land(self.repository, "main", self.base, self.winner)

    def trial(self, branch, command):
        self.set_up(branch)
        with ThreadPoolExecutor(1) as pool:
            typed = pool.submit(self.type, command)
            obstacle = self.land()
        return {
            "landed": obstacle is None,
            "refused": typed.result() != 0,
            "faults": bool(self.faults(command, landed=obstacle is None)),
        }

    def type(self, command):
        time.sleep(self.dice.uniform(0, self.seconds))
        git = subprocess.Popen(
            ["git", *command.split()], cwd=self.repo.path, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        if self.dice.random() < 0.5:
            time.sleep(self.dice.uniform(0, 0.003))
            git.send_signal(signal.SIGSTOP)
            time.sleep(self.dice.uniform(0, LONGEST_STALL))
            git.send_signal(signal.SIGCONT)
        return git.wait()

    def faults(self, command, landed):
        git = self.repo.git
        changed = {line.split()[-1] for line in git("status", "--short").splitlines()} - {"notes.txt"}
        theirs = git("log", "--all", "--format=", "--name-only", "--first-parent", "--not", self.winner).split()
        notes = [self.repo.read("notes.txt").strip(), git("show", "stash:notes.txt", check=False)]
        checks = {
            f"shown as changed: {changed}": not changed,
            f"their commit or stash holds {theirs}": set(theirs) <= {"notes.txt"},
            "their edit is lost": "mine" in notes or "--hard" in command,
            "the answer is wrong": landed == self.repository.contains("main", self.winner),
            "it landed on another branch": git("branch", "--contains", self.winner, "--format=%(refname)")
            in ("", "refs/heads/main")
            or landed,
            "a lock is left": not self.repo.leftovers(),
        }
        found = [what for what, holds in checks.items() if not holds]
        for what in found:
            print(f"git {command}: {what}", file=sys.stderr)
        return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=300, help="for each command")
    parser.add_argument("--seed", type=int, default=1)
    options, world, total = parser.parse_args(), World(), Counter()
    os.environ.clear()
    os.environ.update(world.env)
    try:
        race = Race(world, random.Random(options.seed))
        for branch, command in RACES:
            tally = Counter()
            for _ in range(options.trials):
                tally.update(race.trial(branch, command))
            print(f"git {command:20}" + "".join(f"{count:6} {what}" for what, count in tally.items()), flush=True)
            total += tally
    finally:
        del os.environ["TMUX_TMPDIR"]
        world.close()
    return bool(total["faults"])


if __name__ == "__main__":
    sys.exit(main())
