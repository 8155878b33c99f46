"""Knowing how small a gain would show, and spending nothing while that is too large."""

from contextlib import closing

from autoresearchd.base.errors import Blocked
from autoresearchd.config.choices import PairingChoice
from autoresearchd.config.schema import Project
from autoresearchd.log import wording
from autoresearchd.log.fold.past import Past
from autoresearchd.log.fold.segment import Segment
from autoresearchd.log.progress import Progress
from autoresearchd.log.project_log import ProjectLog
from autoresearchd.log.words import Pairing, Reason, Side
from autoresearchd.measure import machine, smallest_gain, terms
from autoresearchd.measure.comparing import pairing
from autoresearchd.measure.sides import Sides
from autoresearchd.workspace.workspace import Workspace

_FEWEST_DEGREES = 6  # Of a slow metric's noise, which is learned from experiments, before it is believed.


class Blind(Blocked):
    """The noise hides ordinary gains. That may pass by itself."""


def _uses_calibration(project: Project, segment: Segment) -> bool:
    """Whether the project's comparisons rest on a calibration."""
    return project.has_metric and segment.baseline is not None and terms.is_timed(project, segment)


def calibrate(commit: str, workspace: Workspace, log: ProjectLog, progress: Progress) -> None:
    """Compare a commit with itself, and log how its runs are best paired and how noisy they are. Raises RunFailed."""
    project = workspace.project
    both = {Side.BASE: commit, Side.CANDIDATE: commit}
    with (
        machine.exclusive(progress, "baseline"),
        closing(Sides(workspace, progress, both, keeps_base=True, subject="baseline")) as sides,
    ):
        calibration = pairing.calibrate(sides, log.past.segment, commit)
    calibration.asked = project.metric.pairing
    log.append(calibration)


def needs_calibration(project: Project, past: Past) -> bool:
    """Whether a calibration is due: once a segment, and again if its choice of pairing may no longer hold."""
    if not _uses_calibration(project, past.segment):
        return False
    last = past.segment.calibration
    if last is None or last.asked != project.metric.pairing:
        return True
    # A few runs under load can make a program seem unfit to share a core. In turn, small gains then stay undecided.
    chose_in_turn = last.asked == PairingChoice.AUTO and last.pairing == Pairing.IN_TURN
    return chose_in_turn and _has_run_out_of_time(past)


def require_sight(commit: str, workspace: Workspace, log: ProjectLog, progress: Progress) -> None:
    """Raise Blind if a gain of `metric.blind_above` could not be shown now. Raises RunFailed."""
    project = workspace.project
    limit = project.blind_limit
    if not limit or not project.has_metric or _is_too_soon_to_tell(project, log.past.segment):
        return
    if _has_run_out_of_time(log.past) or smallest_gain.is_above(limit, project, log.past.segment):
        calibrate(commit, workspace, log, progress)

    segment = log.past.segment
    if smallest_gain.is_above(limit, project, segment):
        raise Blind(
            f"A gain of {wording.size(limit)} could not be shown, so no agent is paid to find one: the noise is "
            f"{smallest_gain.describe(project, segment)}. {smallest_gain.advice(project, segment)} "
            "The daemon looks again later. To go on regardless, set `metric.blind_above: false`."
        )


def _is_too_soon_to_tell(project: Project, segment: Segment) -> bool:
    return segment.is_slow and terms.noise_of(project, segment).degrees < _FEWEST_DEGREES


def _has_run_out_of_time(past: Past) -> bool:
    """Whether the last experiment ended undecided, since the last calibration.

    That casts doubt on both of its results: on the noise, for `require_sight`, and on a choice to run in turn.
    """
    if past.segment.calibration is None or not past.recent:
        return False
    last = past.recent[-1]
    return last.reason == Reason.UNDECIDED and last.id > past.segment.calibrated_after
