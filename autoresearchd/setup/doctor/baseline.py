"""`doctor`'s checks of a project's baseline: that it passes, how often it fails by chance, and how noisy it is."""

from collections.abc import Iterator

from autoresearchd.base import locks
from autoresearchd.base.text import count, headline
from autoresearchd.config import digests
from autoresearchd.config.schema import Project
from autoresearchd.log import wording
from autoresearchd.log.fold.segment import Segment
from autoresearchd.measure import first_readings, smallest_gain
from autoresearchd.measure.meters import table as meters
from autoresearchd.measure.terms import noise_of
from autoresearchd.setup.doctor.diagnosis import Diagnosis, Level
from autoresearchd.setup.doctor.probe import check_probe
from autoresearchd.setup.doctor.profile import check_profile
from autoresearchd.worker.rehearsal import Rehearsal
from autoresearchd.workspace.scope.survey import Survey
from autoresearchd.workspace.workspace import Workspace

_COARSE_GAIN = 0.10  # A project that can show no smaller gain than this will lose most of its real ones.


def check_baseline(
    workspace: Workspace, rehearsal: Rehearsal, logged: Segment, files: Survey, commit: str
) -> Iterator[Diagnosis]:
    project = workspace.project
    if not project.measured:
        yield _check_unmeasured(rehearsal, commit)
        return

    is_current = _is_current(logged, project, files)
    if is_current and _has_worker_proved(project, logged, commit):
        # Its proof is taken as it is, rather than waiting for its measurements to end.
        yield from _check_reading(workspace, logged, commit, source="as its running worker found")
        segments = [logged]
    else:
        rehearsal.prove_baseline(commit)
        rehearsed = rehearsal.log.past.segment
        yield from _check_reading(workspace, rehearsed, commit, source="in a fresh worktree")
        segments = [rehearsed]
        if is_current:
            segments.append(logged)
    yield _check_flakes(segments)
    yield _check_noise(project, segments)
    yield check_probe(project, segments[0].unit)
    assert segments[0].baseline
    yield check_profile(project, rehearsal, segments[0].baseline, commit)


def _check_unmeasured(rehearsal: Rehearsal, commit: str) -> Diagnosis:
    baseline = rehearsal.prove_baseline(commit)
    workspace = rehearsal.workspace
    text = f"{_describe_tip(workspace, commit)} is ready for `mode: {workspace.project.mode}`"
    if first_line := headline(baseline.detail):
        text += f"; {first_line}"
    return Diagnosis("baseline", Level.OK, text, {"commit": commit})


def _is_current(logged: Segment, project: Project, files: Survey) -> bool:
    """Whether the log's segment was measured with the commands, frozen files and path that the project has now."""
    baseline = logged.baseline
    return (
        baseline is not None
        and baseline.commands == digests.evaluation(project)
        and baseline.frozen == files.frozen_digest
        and baseline.path == project.path
    )


def _has_worker_proved(project: Project, logged: Segment, commit: str) -> bool:
    """Whether a worker is running now, and has seen this commit pass."""
    return commit in logged.proved and locks.is_held(locks.of_project(project.name))


def _check_reading(workspace: Workspace, segment: Segment, commit: str, source: str) -> Iterator[Diagnosis]:
    project = workspace.project.with_suite(segment.suite)
    assert segment.baseline
    value = segment.latest
    if value is None:
        value = segment.baseline.value
    reading = f"{project.metric.label} is {wording.number(value or 0, segment.baseline.unit)}"
    if segment.baseline.benchmarks:
        reading = f"the metric is {first_readings.describe_suite(segment.suite, segment.baseline.benchmarks)}"
    text = f"{_describe_tip(workspace, commit)} passes {source}; {reading}"
    yield Diagnosis("baseline", Level.OK, text, {"commit": commit, "value": value})
    if warning := meters.warning(project, value):
        yield Diagnosis("workload", Level.WARNING, warning)


def _describe_tip(workspace: Workspace, commit: str) -> str:
    return f"{workspace.branch} ({commit[:7]})"


def _check_flakes(segments: list[Segment]) -> Diagnosis:
    runs = sum(segment.tries for segment in segments)
    failures = sum(segment.failures for segment in segments)
    values = {"runs": runs, "failures": failures}
    text = f"{failures} of {count(runs, 'run')} of the base failed"
    if not failures:
        return Diagnosis("flakes", Level.OK, text, values)
    advice = "Failed runs are repeated, but some experiments will be lost. Mend or skip the flaky test."
    return Diagnosis("flakes", Level.WARNING, f"{text} ({failures / runs:.0%}). {advice}", values)


def _check_noise(project: Project, segments: list[Segment]) -> Diagnosis:
    segment = segments[0]  # A calibration says how things are now.
    if segment.calibration is None:
        segment = max(segments, key=lambda known: noise_of(project, known).degrees)
    noise = noise_of(project, segment)
    smallest = smallest_gain.of(project, segment)
    values: dict[str, object] = {"constant": noise.constant, "noise": noise.relative, "detectable_gain": smallest}
    if segment.calibration:
        values |= {"pairing": segment.calibration.pairing, "spread": segment.calibration.spread}
    if noise.constant:
        return Diagnosis("noise", Level.OK, _describe_constant(smallest), values)
    text = smallest_gain.describe(project, segment)
    if text is None:
        return Diagnosis("noise", Level.OK, "not known yet; it is learned from the experiments", values)

    limit = project.blind_limit
    if not smallest_gain.is_above(limit or _COARSE_GAIN, project, segment):
        return Diagnosis("noise", Level.OK, text, values)
    outlook = "Most smaller ones will be missed"
    if limit:
        outlook = "That is past `metric.blind_above`, so no agent will start"
    return Diagnosis("noise", Level.WARNING, f"{text}. {outlook}. {smallest_gain.advice(project, segment)}", values)


def _describe_constant(smallest: float | None) -> str:
    if smallest:
        return f"none: the metric is constant, so a gain of {smallest:.1%} or more will show"
    return "none: the metric is constant, so any gain will show"
