"""Runs the cases of one rule under one condition, and records each as soon as it ends."""

import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed, wait
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import psutil
from harness.world import World

from sensitivity_parts import hyperfine
from sensitivity_parts.project import Project
from sensitivity_parts.results import median_seconds
from sensitivity_parts.tables import signed

RELEASED_COMMIT = "138d0a9"

_REPOSITORY = Path(__file__).parents[2]


class Runner:
    def __init__(self, results, go_cache, scratch):
        self._results = results
        self._go_cache = go_cache
        self._scratch = scratch
        self._projects = {}
        self._worlds = []
        self._lock = threading.Lock()
        self._is_stopping = False

    def run(self, cases, jobs):
        pool = ThreadPoolExecutor(jobs)
        futures = [pool.submit(self._run_one, case) for case in cases]
        try:
            for future in as_completed(futures):
                future.result()
        finally:
            self._is_stopping = True
            self._interrupt([future for future in futures if not future.cancel()])
            pool.shutdown()
            for world in self._worlds:
                world.close()

    def _interrupt(self, futures):
        while wait(futures, timeout=0.1).not_done:
            for world in list(self._worlds):
                for process in world.processes():
                    with suppress(psutil.Error):
                        process.kill()

    def _run_one(self, case):
        if case.trial.rule == "hyperfine":
            outcome = self._with_hyperfine(case)
        else:
            outcome = self._project_for(case).judge(case)
        if self._is_stopping:
            return  # The trial may have been cut short.
        record = self._results.add("trial", **asdict(case.trial), truth=case.truth, **outcome)
        print(_progress(record), file=sys.stderr, flush=True)

    def _with_hyperfine(self, case):
        of_new_rule = self._results.find("trial", rule="new", condition=case.trial.condition, change=case.trial.change)
        world = World()
        self._worlds.append(world)
        outcome = hyperfine.judge(case, median_seconds(of_new_rule), world)
        self._worlds.remove(world)
        world.close()
        return outcome

    def _project_for(self, case):
        """Cases with the same base and settings share a project, and so its baseline and calibration."""
        trial = case.trial
        base = frozenset(case.base.files.items())
        key = (base, trial.meter, trial.sandbox, case.min_effect)
        with self._lock:
            if key not in self._projects:
                self._projects[key] = Project(case, self._go_cache, self._source_of(trial.rule))
                self._worlds.append(self._projects[key].world)
            return self._projects[key]

    def _source_of(self, rule):
        if rule == "new":
            return None
        source = self._scratch / "released"
        if not source.exists():
            archive = self._scratch / "released.tar"
            subprocess.run(["git", "archive", "--output", archive, RELEASED_COMMIT], cwd=_REPOSITORY, check=True)
            shutil.unpack_archive(archive, source)
        return source


def _progress(record):
    trial = "{rule} {condition} {change} {number} ({language}, {meter}, sandbox {sandbox})".format(**record)
    verdict = "{status} {reason}".format(**record)
    return f"{trial}: {verdict}, {signed(record['gain'])}, {record['runs']} runs, {record['seconds']:.1f} s"
