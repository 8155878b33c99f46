"""Kills parts of a running system at random moments while a user works, and checks every promise after each kill.

    python benchmarks/chaos.py [--kills 2000] [--seed 1] [--jobs 3]

The seed fixes what is killed, after how long, and what the user does. Where a kill falls also depends on the machine.
"""

import argparse
import itertools
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from chaos_parts.series import Series
from chaos_parts.settings import SETTINGS
from harness.world import World

KILLS_PER_WORLD = 20
WORLDS_PER_SEED = 1000


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=3)
    options = parser.parse_args()
    if options.kills < 1:
        parser.error("--kills must be at least 1")

    tally, violations = chaos(options.kills, options.seed, options.jobs)
    for what, count in sorted(tally.items()):
        print(f"{count:6}  {what}")
    print(f"{len(violations):6}  violations")
    if violations:
        sys.exit(1)
    if not any(what.startswith("experiments: keep") for what in tally):
        sys.exit("Missed: nothing was merged, so the kills tested no landing")


def chaos(kills, seed, jobs):
    """Share the kills out among worlds. Return a tally of what happened, and the promises that were broken."""
    shares = [min(KILLS_PER_WORLD, kills - done) for done in range(0, kills, KILLS_PER_WORLD)]
    seeds = [seed * WORLDS_PER_SEED + number for number in range(len(shares))]
    tally = Counter()
    violations = []
    with ProcessPoolExecutor(jobs) as pool:
        for counted, broken in pool.map(one_world, seeds, shares, itertools.cycle(SETTINGS)):
            tally += counted
            violations += broken
            print("\n".join(broken) or ".", file=sys.stderr, flush=True)
    return tally, violations


def one_world(seed, kills, setting):
    with closing(World()) as world:
        series = Series(world, seed, setting)
        violations = series.run(kills)
        series.count_work()
        return series.tally, violations


if __name__ == "__main__":
    main()
