"""How small a gain the product sees, and how often it merges a change that gains nothing.

    python benchmarks/sensitivity.py --results results.jsonl
    python benchmarks/sensitivity.py --results results.jsonl --rules new --conditions load --changes cut3 --trials 16
    python benchmarks/sensitivity.py --results results.jsonl --report --by language

It runs real experiments in temporary homes, with a shell script for an agent. The programs' work is cut by a known
share, and the releases are those of real packages. Only the trials that the results file lacks are run, so a run can be
stopped and continued. It exits with 1 if the new rule misses a target for the chosen changes and conditions.
"""

import argparse
import shutil
import signal
import sys
import tempfile
from contextlib import nullcontext
from itertools import product
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from sensitivity_parts import report, subjects, targets
from sensitivity_parts.cases import cases_of
from sensitivity_parts.changes import CHANGES
from sensitivity_parts.load import changing_load
from sensitivity_parts.releases import PAIRS
from sensitivity_parts.results import Results
from sensitivity_parts.runner import Runner
from sensitivity_parts.trials import CONDITIONS, RULES, trials_of

PARTS = {"programs": CHANGES, "releases": PAIRS}


def main():
    options = parse_options()
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)

    with tempfile.TemporaryDirectory(prefix="ard-sensitivity-") as folder:
        scratch = Path(folder).resolve()
        results = Results(options.results or scratch / "results.jsonl")
        if not options.report:
            run_missing_trials(options, results, scratch)

    report.print_report(results, options.rules, options.conditions, options.changes, options.by)
    if "new" in options.rules:
        check_targets(options, results)


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--results", type=Path, metavar="FILE", help="where trials are kept, as JSON lines")
    parser.add_argument("--report", action="store_true", help="run nothing, and report what the file holds")
    add_choice(parser, "--parts", PARTS)
    add_choice(parser, "--changes", CHANGES | PAIRS)
    add_choice(parser, "--conditions", CONDITIONS)
    add_choice(parser, "--rules", RULES)
    add_choice(parser, "--languages", subjects.LANGUAGES, help="leave the other languages' trials for later")
    parser.add_argument("--by", nargs="+", choices=report.BREAKDOWNS, default=[], help="break the new rule down")
    parser.add_argument("--trials", type=int, metavar="N", help="for each change, condition and rule")
    parser.add_argument("--truth-runs", type=int, default=150, metavar="N", help="of each release, for the truth")
    parser.add_argument("--jobs", type=int, default=1, metavar="N", help="trials at once; they load one another")
    parser.add_argument("--seed", type=int, default=0, help="of the load")
    options = parser.parse_args()

    if options.report and not (options.results and options.results.exists()):
        parser.error("--report needs --results, with a file that exists")
    if options.jobs < 1 or options.truth_runs < 2:
        parser.error("--jobs must be at least 1, and --truth-runs at least 2")
    options.changes = [name for name in options.changes if any(name in PARTS[part] for part in options.parts)]
    options.rules.sort(key=RULES.index)  # hyperfine needs the new rule's times.
    return options


def add_choice(parser, flag, choices, help=None):
    """Add an option that takes some of `choices`, and all of them by default."""
    parser.add_argument(flag, nargs="+", choices=list(choices), default=list(choices), help=help)


def run_missing_trials(options, results, scratch):
    go_cache = scratch / "go-cache"
    go_cache.mkdir()
    for rule, condition in product(options.rules, options.conditions):
        trials = missing_trials(options, results, rule, condition)
        cases = cases_of(trials, results, go_cache, options.truth_runs)
        load = nullcontext()
        if condition == "load":
            load = changing_load(options.seed)
        with load:
            Runner(results, go_cache, scratch).run(cases, options.jobs)


def missing_trials(options, results, rule, condition):
    trials = []
    for change in options.changes:
        trials += trials_of(rule, condition, change, options.trials)
    trials = [trial for trial in trials if trial.language in options.languages and not results.has(trial)]

    obstacles = {trial: obstacle_to(trial, results) for trial in trials}
    for obstacle in sorted(filter(None, set(obstacles.values()))):
        print(f"Skipping trials ({rule}, {condition}): {obstacle}", file=sys.stderr)
    return [trial for trial in trials if obstacles[trial] is None]


def obstacle_to(trial, results):
    """Say why a trial cannot be run, or return None."""
    if not subjects.is_installed(trial.language):
        return f"{trial.language} is not installed"
    if trial.sandbox and not shutil.which("bwrap"):
        return "the sandbox needs bubblewrap, which is not installed"
    if trial.rule != "hyperfine":
        return None
    if not shutil.which("hyperfine"):
        return "hyperfine is not installed"
    if not results.find("trial", rule="new", condition=trial.condition, change=trial.change):
        return f"hyperfine gets the new rule's time, and that has no trials of {trial.change} yet"
    return None


def check_targets(options, results):
    changes = [name for name in options.changes if name in CHANGES]
    packages = [name for name in options.changes if name in PAIRS]
    checks = list(targets.checks(results, options.conditions, changes))
    checks += targets.checks_of_releases(results, options.conditions, packages)
    if not checks:
        sys.exit("Missed: no trial was held against a target")
    report.print_checks(checks)
    missed = [check.what for check in checks if not check.is_met]
    if missed:
        sys.exit(f"Missed: {'; '.join(missed)}")


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        print("Stopped. With --results, the same command continues from here.", file=sys.stderr)
        sys.exit(130)
