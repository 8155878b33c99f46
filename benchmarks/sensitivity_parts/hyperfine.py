"""Judges a case with hyperfine, as a careful user would: by Welch's t-test on the times that it exports."""

import json
import shutil
import subprocess
import time
from statistics import mean

from scipy.stats import ttest_ind

_CONFIDENCE = 0.98  # Its lower end is a one-sided test at 1%, like the product's.
_MIN_EFFECT = 0.01  # The product's default for wall time.
_WARM_UPS = 2


def judge(case, seconds, world):
    """Spend about `seconds` on timed runs. Building and warming up come on top."""
    commands = []
    for side, subject in (("old", case.base), ("new", case.candidate)):
        folder = world.home / side
        subject.install(folder, world.env)
        commands.append(f"cd {folder} && {subject.command}")

    warm_ups = _times(commands, _WARM_UPS, world)
    runs = max(2, round(seconds / sum(map(mean, warm_ups))))
    started = time.monotonic()
    if case.trial.number // 4 % 2:  # It makes all runs of one command first. Each language gets both orders.
        after, before = _times(commands[::-1], runs, world)
    else:
        before, after = _times(commands, runs, world)
    return _verdict(before, after, case.min_effect) | {"seconds": time.monotonic() - started}


def _times(commands, runs, world):
    export = world.home / "times.json"
    command = [shutil.which("hyperfine"), "--runs", str(runs), "--export-json", str(export), *commands]
    subprocess.run(command, env=world.env, capture_output=True, check=True)
    return [result["times"] for result in json.loads(export.read_text())["results"]]


def _verdict(before, after, min_effect):
    if min_effect is None:
        min_effect = _MIN_EFFECT
    gain = 1 - mean(after) / mean(before)
    saved = ttest_ind(before, after, equal_var=False).confidence_interval(_CONFIDENCE)
    status, reason = "discard", "not_better"
    if saved.low > 0 and gain >= min_effect:
        status, reason = "keep", "improved"
    return {
        "status": status,
        "reason": reason,
        "detail": "",
        "notes": [],
        "gain": gain,
        "interval": [float(end / mean(before)) for end in saved],
        "runs": len(before) + len(after),
        "pairing": None,
        "spread": None,
        "before": mean(before),
    }
