"""Runs candidates that only add a comment through the whole product, on a real wall-time benchmark, and counts merges.

    python benchmarks/false_merges.py [--candidates 200]

It keeps the default `min_effect` and `max_runs`. Whatever else the machine is doing is the noise.
"""

import argparse
import json
import sys
from collections import Counter
from contextlib import closing
from pathlib import Path
from statistics import mean, median

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from harness.world import World

PRIMES = """\
def below(limit):
    return [n for n in range(2, limit) if all(n % d for d in range(2, int(n**0.5) + 1))]
"""
BENCH = """\
import primes

assert len(primes.below(40_000)) == 4203
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--candidates", type=int, default=200)
    candidates = parser.parse_args().candidates

    with closing(World()) as world:
        rows = run_candidates(world, candidates)
        comparisons = [comparison_of(world, row) for row in rows]
    print_figures(rows, comparisons)


def run_candidates(world, candidates):
    repo = world.repo(files={"primes.py": PRIMES, "bench.py": BENCH})
    project = {
        "path": str(repo.path),
        "benchmarks": [f"{sys.executable} bench.py"],
        "critic": False,
        "stuck": {"action": "continue"},
        "stop": {"experiments": candidates, "without_gain": candidates},
    }
    world.configure(project)
    world.always('echo "# Comment $N." >> primes.py')

    run = world.spawn("run", "app")  # It takes longer than `world.cli` waits.
    _, errors = run.communicate()
    assert run.returncode == 0, errors
    world.cli("audit")
    return world.rows()


def comparison_of(world, row):
    record = json.loads(world.saved(row["id"], "json"))
    return record["comparisons"][0]


def print_figures(rows, comparisons):
    merged = [row for row in rows if row["status"] == "keep"]
    reasons = Counter(row["reason"] for row in rows)
    runs = mean(row["metric"]["runs"] for row in rows)
    seconds = median(row["metric"]["before"] for row in rows)
    noise = median(comparison["noise"]["relative"] for comparison in comparisons)
    lucky = [comparison for comparison in comparisons if won_its_first_pair(comparison)]

    print(f"{len(rows)} candidates, {len(merged)} merged")
    print(f"reasons: {dict(reasons)}")
    print(f"runs: {runs:.1f} on average")
    print(f"one run: {seconds:.3f} s")
    print(f"noise, as learned: {noise:.1%}")
    print(f"one run against one would have merged {len(lucky)}")


def won_its_first_pair(comparison):
    seconds = {sample["side"]: sample["value"] for sample in comparison["samples"][:2]}
    return seconds["candidate"] < seconds["base"]


if __name__ == "__main__":
    main()
