"""Trying a new project's commands in a fresh worktree, before it is added."""

import re
import time
from dataclasses import dataclass

from autoresearchd.base.errors import Blocked
from autoresearchd.base.text import uncoloured
from autoresearchd.log import wording
from autoresearchd.loop import baseline, calibration, isolation
from autoresearchd.loop.job import Job
from autoresearchd.loop.runner import RunFailed, Runner, new_seed
from autoresearchd.stats.comparison import all_alike
from autoresearchd.workspace.path_rules import PathRules
from autoresearchd.workspace.survey import survey
from autoresearchd.workspace.workspace import CommandFailed

_MOST_NAMES = 50


@dataclass(frozen=True)
class Trial:
    result: str
    checkout_seconds: float  # With `copy`, `link` and `setup`.
    checks_seconds: float
    run_seconds: float
    failures: int
    pinned: list[str]
    is_slow: bool = False


def printed_metrics(job: Job) -> list[str]:
    """The names on the `METRIC` lines of one run, or else those of its `name: number` lines."""
    commit = job.workspace.tip()
    marked: dict[str, None] = {}
    bare: dict[str, None] = {}

    def note(line: str) -> None:
        line = uncoloured(line).strip()
        if line.startswith("METRIC ") and len(marked) < _MOST_NAMES:
            marked.update(dict.fromkeys(re.findall(r"\s([\w.]+)\s*=", line)))
        elif (found := re.fullmatch(r"([\w.]+)\s*[=:]\s*[-+]?[\d.]+\S*", line)) and len(bare) < _MOST_NAMES:
            bare[found[1]] = None

    try:
        job.progress.phase("measuring", "running the script, to see what it prints")
        with job.workspace.worktree("run-0000-a", commit) as place:
            command, env = job.project.measured[0], {"AUTORESEARCH_SEED": str(new_seed())}
            Runner(job.workspace).repeating("base", lambda: job.workspace.check(place, command, env=env, on_line=note))
    except (RunFailed, CommandFailed) as failure:
        raise Blocked(baseline.explain(job, commit, failure)) from None
    return list(marked or bare)


def conduct(job: Job) -> Trial:
    """Raises Blocked, with the next step, if a worker would."""
    project, commit = job.project, job.workspace.tip()
    files = survey(job.repository, project, commit)
    if not files.editable and not project.is_claude_config:
        raise Blocked("The agent could change no tracked file. Correct the scope, or commit the code.")
    runner, began = Runner(job.workspace), time.monotonic()
    frozen = filter(PathRules(project, files.pinned).is_frozen, files.pinned)
    named = [path for path in frozen if (job.repository.folder / path).is_file()]
    if not project.measured:
        found = baseline.ensure(job, commit).detail.split("\n")[0]
        return Trial(found or f"it is ready for `mode: {project.mode}`", 0, time.monotonic() - began, 0, 0, named)
    try:
        job.progress.phase("measuring", "making a fresh worktree")
        with job.workspace.worktree("run-0000-a", commit) as place:
            checkout_seconds = time.monotonic() - began
            job.progress.phase("measuring", "running the commands")
            runner.check("base", place, project.checks)
            checks_seconds = runner.last_seconds
            values = [runner.sample("base", place, "metric", new_seed()).value]
            is_slow = project.metric.slow is True or runner.last_seconds >= calibration.SLOW_SECONDS
            if not is_slow:  # The first run may have been mostly the compiler's.
                values.append(runner.sample("base", place, "metric", new_seed()).value)
    except (RunFailed, CommandFailed) as failure:
        raise Blocked(baseline.explain(job, commit, failure)) from None
    is_constant = all_alike(values) and not project.metric.is_wall_time
    isolation.verify(job, commit, files.editable, values[0] if is_constant else None)
    reading = wording.number(values[-1], runner.units["metric", project.label])
    seconds = checkout_seconds, checks_seconds, runner.last_seconds
    return Trial(f"{project.label} is {reading}", *seconds, runner.failures["base"], named, is_slow)
