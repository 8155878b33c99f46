"""Runs candidates that only add a comment through the whole product, on a real wall-time benchmark, and counts merges.

    python benchmarks/false_merges.py [--candidates 200]

It keeps the default `min_effect` and `max_runs`. Whatever else the machine is doing is the noise.
"""

import argparse
import json
import statistics
import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from harness.world import World

FILES = {
    "primes.py": "def below(limit):\n"
    "    return [n for n in range(2, limit) if all(n % d for d in range(2, int(n**0.5) + 1))]\n",
    "bench.py": "import primes\n\nassert len(primes.below(40_000)) == 4203\n",
}


def night(world, candidates):
    project = {
        "path": str(world.repo(files=FILES).path),
        "benchmarks": [f"{sys.executable} bench.py"],
        "critic": False,
        "stuck": {"action": "continue"},
        "stop": {"experiments": candidates, "without_gain": candidates},
    }
    world.configure(project)
    world.always('echo "# Comment $N." >> primes.py')
    world.spawn("run", "app").communicate()
    world.cli("audit")
    return world.rows()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--candidates", type=int, default=200)
    world = World()
    try:
        rows = night(world, parser.parse_args().candidates)
        compared = [json.loads(world.saved(row["id"], "json"))["comparisons"][0] for row in rows]
    finally:
        world.close()
    first_pairs = [{sample["side"]: sample["value"] for sample in each["samples"][:2]} for each in compared]
    print(f"{len(rows)} candidates, {sum(row['status'] == 'keep' for row in rows)} merged")
    print("reasons:", dict(Counter(row["reason"] for row in rows)))
    print(f"runs: {statistics.mean(row['metric']['runs'] for row in rows):.1f} on average")
    print(f"one run: {statistics.median(row['metric']['before'] for row in rows):.3f} s")
    print(f"noise, as learned: {statistics.median(each['noise']['relative'] for each in compared):.1%}")
    print(f"one run against one would have merged {sum(pair['candidate'] < pair['base'] for pair in first_pairs)}")


if __name__ == "__main__":
    main()
