"""Pairs of releases of real packages, fetched from their registries, and the true gain from one to the next."""

import random
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import quantiles

import registries

from sensitivity_parts.stopwatch import time_in_turn
from sensitivity_parts.subjects import LANGUAGES, Subject

_WORKLOADS = Path(__file__).with_name("workloads")
_RESAMPLES = 2000


@dataclass(frozen=True)
class Pair:
    language: str
    old: str
    new: str
    workload: str


PAIRS = {
    "sqlparse": Pair("python", "0.4.4", "0.5.0", "format_sql.py"),
    "mistune": Pair("python", "3.0.2", "3.1.0", "render_markdown.py"),
    "semver": Pair("node", "7.7.2", "7.7.3", "pick_versions.js"),
    "marked": Pair("node", "12.0.2", "13.0.0", "render_markdown.js"),
}


@cache
def release(package, version):
    """Return the code of one release with the package's workload, not yet sized to the machine."""
    pair = PAIRS[package]
    files = _code_of(package, version)
    workload = _WORKLOADS / pair.workload
    bench = f"bench{workload.suffix}"
    files[bench] = workload.read_bytes()
    return Subject(files, bench, LANGUAGES[pair.language].command)


def marked_as(candidate, trial):
    """Add a file that nothing reads, so that no trial repeats another."""
    language = LANGUAGES[trial.language]
    line = language.constant.format(number=trial.serial)
    return candidate.with_files({f"trial{Path(language.work_file).suffix}": f"{line}\n".encode()})


def true_gain(base, candidate, runs):
    return gain_of_pairs(list(zip(*time_in_turn([base, candidate], runs), strict=True)))


def gain_of_pairs(pairs):
    """Compare the lower quartiles of many runs alone. The 98% interval is a bootstrap over neighbouring runs."""
    runs = len(pairs)
    chance = random.Random(0)
    resampled = [_gain(chance.choices(pairs, k=runs)) for _ in range(_RESAMPLES)]
    percentiles = quantiles(resampled, n=100)
    return {"gain": _gain(pairs), "interval": [percentiles[0], percentiles[-1]], "runs": 2 * runs}


def _gain(pairs):
    before, after = (quantiles(times, n=4)[0] for times in zip(*pairs, strict=True))
    return 1 - after / before


def _code_of(package, version):
    """Only the code is taken. A change to `package.json` would be refused, as that file is frozen."""
    fetch = {"python": registries.pypi_wheel, "node": registries.npm_package}[PAIRS[package].language]
    files = fetch(package, version)
    return {path: content for path, content in files.items() if path.endswith((".py", ".js", ".cjs"))}
