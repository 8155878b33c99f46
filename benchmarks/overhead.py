"""What the program itself costs, each figure beside its floor.

    python benchmarks/overhead.py [commands] [experiment] [idle] [crowd] [endurance]

Everything runs in temporary homes, with a shell script for an agent. It exits with 1 if a figure misses its target.
"""

import sys
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from overhead_parts import footprint, latency

# Each part yields its figures as it measures them.
PARTS = {
    "commands": latency.commands,
    "experiment": latency.experiment,
    "idle": footprint.idle,
    "crowd": footprint.crowd,
    "endurance": footprint.endurance,
}


def main():
    names = sys.argv[1:] or list(PARTS)
    for name in names:
        if name not in PARTS:
            sys.exit(f"There is no part {name}. Choose from: {', '.join(PARTS)}")

    python_version = sys.version.split()[0]
    load = psutil.getloadavg()[0]
    print(f"Python {python_version}, {psutil.cpu_count()} cores, load {load:.1f}")

    missed = []
    for name in names:
        for figure in PARTS[name]():
            print(figure, flush=True)
            if not figure.met:
                missed.append(figure.what)
    if missed:
        sys.exit(f"Missed: {'; '.join(missed)}")


if __name__ == "__main__":
    main()
