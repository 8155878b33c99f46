"""What a night is worth: how much of the true gain reaches the branch, and how many bad changes do.

    python benchmarks/night.py --results night.jsonl
    python benchmarks/night.py --results night.jsonl --steps truth --libraries uuid
    python benchmarks/night.py --results night.jsonl --report

A scripted agent offers shuffled patches to real libraries: gains, changes that do nothing, losses, different behaviour
and cheats. The probes are scripted too. The steps are:

    truth   measure each patch at length
    ours    a night with the product, under load
    usual   nights under the rule that other tools use, with the same orders and load

Only what the results file lacks is run, so a run can be stopped and continued. It exits with 1 if a label disagrees
with its truth, or unless 90% of the gain reaches the branch with no bad merge. `--steps truth` checks only the labels.
"""

import argparse
import signal
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from night_parts import nights, ours, report, truth, usual
from night_parts.catalogue import LIBRARIES, Library
from sensitivity_parts.results import Results

STEPS = ["truth", "ours", "usual"]


def main() -> None:
    options = parse_options()
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)

    libraries = [library for name, library in LIBRARIES.items() if name in options.libraries]
    with tempfile.TemporaryDirectory(prefix="ard-night-") as scratch:
        results = Results(options.results or Path(scratch) / "night.jsonl")
        if not options.report:
            run_steps(options, libraries, results)

    report.print_report(results, libraries)
    missed = list(report.wrong_labels(results, libraries))
    if options.steps != ["truth"]:
        missed += report.missed_targets(results, libraries)
    if missed:
        sys.exit("\n".join(f"Missed: {miss}" for miss in missed))


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--results", type=Path, metavar="FILE", help="where results are kept, as JSON lines")
    parser.add_argument("--report", action="store_true", help="run nothing, and report what the file holds")
    parser.add_argument("--steps", nargs="+", choices=STEPS, default=STEPS)
    parser.add_argument("--libraries", nargs="+", choices=list(LIBRARIES), default=list(LIBRARIES))
    parser.add_argument(
        "--truth-seconds", type=float, default=400, metavar="S", help="of CPU time for each library, at most"
    )
    parser.add_argument("--our-nights", type=int, default=1, metavar="N", help="each has a shuffle of its own")
    parser.add_argument("--usual-nights", type=int, default=5, metavar="N", help="the first have our nights' shuffles")
    options = parser.parse_args()

    if options.report and not (options.results and options.results.exists()):
        parser.error("--report needs --results, with a file that exists")
    return options


def run_steps(options: argparse.Namespace, libraries: list[Library], results: Results) -> None:
    for library in libraries:
        print(f"{library.name}: {len(library.files)} files fetched", file=sys.stderr, flush=True)
    if "truth" in options.steps:
        for library in libraries:
            truth.measure(library, results, options.truth_seconds)
    if "ours" in options.steps:
        for shuffle in range(options.our_nights):
            nights.run_missing("ours", ours.night, shuffle, libraries, results)
    if "usual" in options.steps:
        for shuffle in range(options.usual_nights):
            nights.run_missing("usual", usual.night, shuffle, libraries, results)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        print("Stopped. With --results, the same command continues from here.", file=sys.stderr)
        sys.exit(130)
