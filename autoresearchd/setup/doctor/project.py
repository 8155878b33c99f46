"""`doctor`'s checks of one project. They spend nothing, and write nothing to the log."""

import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatch
from pathlib import Path

from msgspec import structs
from pathspec import GitIgnoreSpec

from autoresearchd.agents import registry
from autoresearchd.base import locks
from autoresearchd.base.errors import Blocked, Failure
from autoresearchd.base.text import count, listing, printable
from autoresearchd.config import digests
from autoresearchd.config.schema import Config, Metric, Project
from autoresearchd.experiment import baseline
from autoresearchd.git.repository import folder_problem
from autoresearchd.log import wording
from autoresearchd.log.fold.segment import Segment
from autoresearchd.log.log import Log
from autoresearchd.measure import calibration
from autoresearchd.measure.meters import table as meters
from autoresearchd.measure.terms import noise_of, rule_of
from autoresearchd.modes.judge import config_checks
from autoresearchd.setup.doctor.diagnosis import Diagnosis, Level
from autoresearchd.setup.rehearsal import Rehearsal, rehearse
from autoresearchd.stats.noise import detectable_gain
from autoresearchd.worker import halts
from autoresearchd.workspace import command_words
from autoresearchd.workspace.path_rules import PathRules, is_outside, is_within
from autoresearchd.workspace.survey import Survey, explain_links, survey
from autoresearchd.workspace.workspace import Workspace

_COARSE = 0.10  # A project that can show no smaller gain than this will lose most of its real ones.
_PROSE = (".md", ".rst", ".txt", ".log")
_PRINTS = r"(?i:print|echo|log|write|puts)"


def of_project(config: Config, file: Path, project: Project, on_phase: Callable[[str], None]) -> Iterator[Diagnosis]:
    for finding in _findings(config, file, project, on_phase):
        yield structs.replace(finding, project=project.name, detail=printable(finding.detail))


def _findings(config: Config, file: Path, project: Project, on_phase: Callable[[str], None]) -> Iterator[Diagnosis]:
    check = "project"
    try:
        if problem := folder_problem(project.path):
            raise Blocked(problem)
        with rehearse(config, file, project, on_phase) as stand_in:
            real = Workspace(config, file, project)
            past = Log().past(project.name)
            commit = real.tip()
            baseline.require_same_repository(real, past.segment)
            yield _agent(stand_in)
            check = "frozen"
            files, tracked = survey(real.repository, project, commit), list(real.repository.entries(commit))
            yield _frozen(project, files, tracked)
            if files.links_out:
                yield Diagnosis("links", Level.WARNING, explain_links(files.links_out))
            if uncommitted := config_checks.uncommitted(project, real.repository):
                yield Diagnosis("commits", Level.WARNING, uncommitted)
            yield from _printer(real, files, commit)
            yield from _holdout(project, tracked)
            check = "baseline"
            yield from (
                _measured(real, past.segment, stand_in, files, commit)
                if project.measured
                else [_unmeasured(stand_in, commit)]
            )
            if (halted := halts.halt(project, past)) and halted.command:
                yield Diagnosis("state", Level.WARNING, f"{halted.state}: {halted.detail}\nNext: {halted.command}")
    except Failure as failure:
        yield Diagnosis(check, Level.FAILURE, str(failure))
    except OSError as error:
        yield Diagnosis(check, Level.FAILURE, f"{error}. Check the path, its rights and the free space.")


def _agent(job: Rehearsal) -> Diagnosis:
    try:
        job.mode.require_ready()
        if agent := registry.create(job.workspace.project):
            agent.check(job.workspace)
    except Blocked as error:
        return Diagnosis("agent", Level.FAILURE, str(error))
    kind = job.workspace.project.agent.kind
    if kind == "sweep":
        return Diagnosis(
            "agent", Level.OK, f"a sweep; {count(len(job.workspace.project.agent.parameters), 'parameter')} found"
        )
    if kind == "command":
        return Diagnosis("agent", Level.OK, "a command of yours, which was not run")
    return Diagnosis("agent", Level.OK, f"{kind} is installed and has a login or key; no request was made with it")


def _frozen(project: Project, files: Survey, tracked: list[str]) -> Diagnosis:
    rules = PathRules(project, files.pinned)
    frozen = [path for path in tracked if not is_outside(path) and rules.is_frozen(path)]
    values = {"frozen": [printable(path) for path in frozen], "editable": len(files.editable)}
    text = f"{listing(frozen, 8) or 'none'}; the agent may edit {count(len(files.editable), 'file')}"
    text += f", and add {listing(project.new_tests)}" * bool(project.new_tests)
    for key in ("scope", "frozen"):
        if idle := [pattern for pattern in getattr(project, key) if _matches_nothing(pattern, tracked)]:
            fix = f"In `{key}`, {listing(idle)} matches no tracked file. Correct it, unless it is for new files."
            return Diagnosis("frozen", Level.WARNING, f"{text}. {fix}", values)
    return Diagnosis("frozen", Level.OK, text, values)


def _matches_nothing(pattern: str, tracked: list[str]) -> bool:
    return not any(GitIgnoreSpec.from_lines([pattern.removeprefix("!")]).match_files(tracked))


def _printer(job: Workspace, files: Survey, commit: str) -> Iterator[Diagnosis]:
    """Found by its text, so a name that is put together at run time is missed."""
    if not (sign := _sign_of(job.project.metric)):
        return
    repository, editable = job.repository, set(files.editable)
    hits = repository.git.maybe("grep", "-z", "-I", "-F", "-e", sign[0], "-e", "METRIC", commit) or ""
    found = re.findall(rf"{commit}:([^\0]*)\0(?:\d+\0)*(.*)", hits)
    printers = {repository.relative(path) for path, line in found if re.search(sign[1], line)}
    if exposed := sorted(path for path in printers & editable if not path.endswith(_PROSE)):
        fix = "Add it to `frozen`, or move the printing to a file that is."
        if len(exposed) == len(editable):  # Freezing it would leave nothing to edit.
            guard = "Only the critic looks for that" if job.project.critic else "Set `critic: true`"
            fix = f"{guard}: read the diffs of winners, or have a frozen file print the metric."
        yield Diagnosis(
            "metric",
            Level.WARNING,
            f"{listing(exposed)} seems to print the metric, and the agent may edit it, so it could print any number. "
            + fix,
            {"files": [printable(path) for path in exposed]},
        )


def _sign_of(metric: Metric) -> tuple[str, str] | None:
    """A word to search for, and a pattern that the line must then match."""
    if metric.pattern:
        words = re.findall(r"[^\W\d][\w ]{2,}\w", re.sub(r"\\.|\[[^]]*\]|\(\?P<\w+>", "\0", metric.pattern))
        word = max(words, key=len, default="")
        return (word, rf"{_PRINTS}.*{re.escape(word)}") if word else None
    if metric.name:
        name = re.escape(metric.name)
        return metric.name, rf"METRIC\s+(?:[{{%$\"']|.*\b{name}\b)|{_PRINTS}.*(?<!\w){name}\s*[=:]"
    return None


def _holdout(project: Project, tracked: list[str]) -> Iterator[Diagnosis]:
    """A file that the visible commands name too, such as the script that both run, is no secret."""
    if not project.holdout:
        return
    named = command_words.named_paths([project.holdout]) - command_words.named_paths(project.commands)
    if exposed := [path for path in tracked if is_within(path, named) or any(fnmatch(path, each) for each in named)]:
        yield Diagnosis(
            "holdout",
            Level.WARNING,
            f"The holdout uses {listing(exposed)}, which git tracks, so the agent can read it and fit its change to "
            "it. Move it out of the repository, and give its full path in `holdout`.",
            {"files": [printable(path) for path in exposed]},
        )


def _unmeasured(job: Rehearsal, commit: str) -> Diagnosis:
    found = job.prove_baseline(commit).detail.split("\n")[0]
    text = (
        f"{job.workspace.branch} ({commit[:7]}) is ready for `mode: {job.workspace.project.mode}`"
        + f"; {found}" * bool(found)
    )
    return Diagnosis("baseline", Level.OK, text, {"commit": commit})


def _measured(real: Workspace, logged: Segment, stand_in: Rehearsal, files: Survey, commit: str) -> Iterator[Diagnosis]:
    """A running worker's proof is taken as it is, rather than waiting for its measurements to end."""
    project = real.project
    evaluation = (digests.evaluation(project), files.frozen_digest, project.path)
    old = logged.baseline
    is_current = old is not None and (old.commands, old.frozen, old.path) == evaluation
    if is_current and commit in logged.proved and locks.is_held(locks.of_project(project.name)):
        source, segments = "as its running worker found", [logged]
    else:
        stand_in.prove_baseline(commit)
        source, segments = "in a fresh worktree", [stand_in.log.past.segment, *([logged] if is_current else [])]
    proved = segments[0].baseline
    assert proved
    value = proved.value if segments[0].latest is None else segments[0].latest
    reading = f"{project.metric.label} is {wording.number(value or 0, proved.unit)}"
    where = f"{real.branch} ({commit[:7]})"
    yield Diagnosis("baseline", Level.OK, f"{where} passes {source}; {reading}", {"commit": commit, "value": value})
    if warning := meters.warning(project, value):
        yield Diagnosis("workload", Level.WARNING, warning)
    yield _flakes(sum(each.tries for each in segments), sum(each.failures for each in segments))
    yield _noise(project, segments)


def _flakes(tries: int, failures: int) -> Diagnosis:
    values, text = {"runs": tries, "failures": failures}, f"{failures} of {count(tries, 'run')} of the base failed"
    if not failures:
        return Diagnosis("flakes", Level.OK, text, values)
    fix = "Failed runs are repeated, but some experiments will be lost. Mend or skip the flaky test."
    return Diagnosis("flakes", Level.WARNING, f"{text} ({failures / tries:.0%}). {fix}", values)


def _noise(project: Project, segments: list[Segment]) -> Diagnosis:
    noise = max((noise_of(project, segment) for segment in segments), key=lambda each: each.degrees)
    smallest = detectable_gain(noise, rule_of(project))
    values = {"constant": noise.constant, "noise": noise.relative, "detectable_gain": smallest}
    if noise.constant:
        kept = f"a gain of {smallest:.1%} or more" if smallest else "any gain"
        return Diagnosis("noise", Level.OK, f"none: the metric is constant, so {kept} will show", values)
    if noise.relative is None or smallest is None:
        return Diagnosis("noise", Level.OK, "not known yet; it is learned from the experiments", values)
    text = calibration.describe_noise(noise, smallest)
    if smallest <= max(_COARSE, 2 * (project.metric.min_effect or 0)):
        return Diagnosis("noise", Level.OK, text, values)
    fix = "Most smaller ones will be missed. Measure more work in each run, quieten the machine, or raise"
    return Diagnosis("noise", Level.WARNING, f"{text}. {fix} `metric.max_runs`.", values)
