"""A series of kills in one world with one project."""

import json
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from harness.logs import line
from harness.promises import broken_promises
from harness.user import User
from harness.world import is_gone, wait_for

from chaos_parts import killing
from chaos_parts.belongings import HiddenOutput, OwnWindow
from chaos_parts.killing import Victim

EVENTS_SHOWN = 15
LONGEST_WAIT_SECONDS = 2.0
USERS_MEAN_PAUSE_SECONDS = 0.5
SHARE_WITH_BELONGING = 0.15
SHARE_LEFT_TO_RUN = 0.1  # These kills come after a verdict, so that slow experiments get to their end too.


class Series:
    def __init__(self, world, seed, setting):
        self.world = world
        self.seed = seed
        self.setting = setting
        self.dice = random.Random(seed)
        self.tally = Counter()
        self.repo = setting.make_project(world, sandbox=self.dice.choice(["auto", False]))
        self.user = User(self.repo, random.Random(seed), takes_winners=setting.has_own_branch)
        self.steer("pause")
        world.cli("start")
        wait_for(self.is_resting, "the worker to start")

    def run(self, kills):
        """Kill so many times, or until a kill breaks promises, which are then returned."""
        for number, victim in enumerate(killing.draw_victims(self.dice, kills), 1):
            try:
                broken = self.kill_and_check(victim)
            except AssertionError as error:
                broken = [f"{error}\n{self.world.cli('status').stdout}"]
            if broken:
                where = f"seed {self.seed}, {self.setting}, kill {number} ({victim})"
                return [f"{where}: {'; '.join(broken)}\n{self.last_events()}"]
        return []

    def last_events(self):
        """The world is removed, so this is all there is to go on."""
        rows = [row for row in self.world.rows(None) if row["type"] != "readings"][-EVENTS_SHOWN:]
        lines = [" ".join(str(row.get(key, "")) for key in ("time", "type", "id", "status", "detail")) for row in rows]
        lines.append(self.repo.git("reflog", "--all", "--date=iso", f"-{EVENTS_SHOWN}", check=False))
        lines.append(self.repo.git("status", "--short", "--branch", check=False))
        return "\n".join(lines)

    def kill_and_check(self, victim):
        belongings = self.leave_belongings(victim)
        self.steer("resume")
        with self.user_at_work():
            self.wait_for_row("start")
            if self.dice.random() < SHARE_LEFT_TO_RUN:
                self.wait_for_row("experiment")
            time.sleep(self.dice.uniform(0, LONGEST_WAIT_SECONDS))
            runs = self.world.processes("bench.sh")
            has_stopped_run = any(map(killing.is_stopped, runs))
            dying = killing.kill(self.world, victim, self.user)
        self.count_kill(victim, has_stopped_run)

        wait_for(lambda: all(map(is_gone, dying + runs)), "the victim and its runs to end")
        self.bring_to_rest(victim)
        losses = [loss for each in belongings for loss in each.take_back()]
        losses += self.user.losses()
        return broken_promises(self.world, self.repo, has_own_branch=self.setting.has_own_branch) + losses

    def leave_belongings(self, victim):
        belongings = []
        if self.dice.random() < SHARE_WITH_BELONGING and self.user.on_main and not self.setting.has_own_branch:
            belongings.append(HiddenOutput(self.repo))
        if self.dice.random() < SHARE_WITH_BELONGING and victim in (Victim.WORKER, Victim.DAEMON):
            belongings.append(OwnWindow(self.world))
        self.tally.update(f"kills beside a user's {type(each).__name__}" for each in belongings)
        self.user.stays_on_branch = any(isinstance(each, HiddenOutput) for each in belongings)
        return belongings

    def count_kill(self, victim, has_stopped_run):
        self.tally[f"killed: {victim}"] += 1
        self.tally[f"last row at the kill: {self.world.rows(None)[-1]['type']}"] += 1
        self.tally["kills while a run was stopped"] += has_stopped_run
        self.tally.update(f"kills with {word}" for word in self.setting.words())

    def wait_for_row(self, kind):
        before = len(self.world.rows(kind))
        wait_for(lambda: len(self.world.rows(kind)) > before, f"a new {kind} row")

    def bring_to_rest(self, victim):
        """Do what a user would do after this kill, and wait until the worker is back and paused."""
        self.steer("pause")
        has_half_made_worktree = victim == Victim.REBOOT and any(self.repo.path.glob(".git/worktrees/*/locked"))
        self.tally["power cuts inside git's making of a worktree"] += has_half_made_worktree
        if victim == Victim.REBOOT:
            self.tally["power cuts inside git's update of a branch"] += self.user.clears_up_after_a_power_cut()
        if victim == Victim.REBOOT and not has_half_made_worktree:
            self.repo.git("gc", "--quiet", "--prune=now")
        if victim in (Victim.DAEMON, Victim.REBOOT):
            self.world.cli("start")
        wait_for(self.is_resting, "the worker to come back")
        if has_half_made_worktree:  # As docs/safety.md says, this works only once we have recovered.
            self.repo.git("gc", "--quiet", "--prune=now")
        tears = self.world.rows("tear")
        if tears and tears[-1]["detail"]:
            self.tally["tears that the user mended as told"] += self.user.mends_tears(self.world.status()["needs"])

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
