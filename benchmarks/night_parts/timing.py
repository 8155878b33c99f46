"""Timing two programs so that the machine's speed cancels out, with none of the product's code.

A virtual machine's speed can halve from one run to the next. So both run at once on one core, where they meet the same
speed, and their CPU times are compared. This suits programs that never wait.
"""

import os
import random
import subprocess
from dataclasses import dataclass
from statistics import median, quantiles

from night_parts.checkout import Checkout

_RESAMPLES = 2000


@dataclass(frozen=True)
class Timed:
    checkout: Checkout
    command: str
    takes_seed: bool = False  # If not, every run has the same inputs, as when a person runs the benchmark.

    def start(self, core: int, seed: int) -> subprocess.Popen[bytes]:
        env = self.checkout.env | {"PYTHONHASHSEED": str(seed)}
        if self.takes_seed:
            env["AUTORESEARCH_SEED"] = str(seed)
        argv = ["taskset", "--cpu-list", str(core), *self.command.split()]
        return subprocess.Popen(argv, cwd=self.checkout.folder, env=env, stdout=subprocess.DEVNULL)


def time_a_pair(base: Timed, candidate: Timed) -> list[float]:
    """Return the CPU seconds of each. Chance decides the core, and which starts first."""
    core = random.choice(sorted(os.sched_getaffinity(0)))
    seed = random.getrandbits(30)
    running = {side: side.start(core, seed) for side in random.sample([base, candidate], 2)}
    return [_cpu_seconds(running[base]), _cpu_seconds(running[candidate])]


def gain_with_interval(pairs: list[list[float]]) -> tuple[float, list[float]]:
    """Return the median of the pairs' gains, and its 98% bootstrap interval."""
    gains = [1 - after / before for before, after in pairs]
    chance = random.Random(0)
    resampled = [median(chance.choices(gains, k=len(gains))) for _ in range(_RESAMPLES)]
    percentiles = quantiles(resampled, n=100)
    return median(gains), [percentiles[0], percentiles[-1]]


def _cpu_seconds(child: subprocess.Popen[bytes]) -> float:
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode != 0:
        raise subprocess.CalledProcessError(child.returncode, child.args)
    return usage.ru_utime + usage.ru_stime
