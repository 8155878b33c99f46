"""Timing a probe's workload, whose inputs never repeat. A cache that only the benchmark hits gains nothing there."""

import re

from msgspec.structs import replace

from autoresearchd.config.scrutiny import Quantity
from autoresearchd.experiment.bench import Bench
from autoresearchd.experiment.model import Lost, Proposal
from autoresearchd.git.patch import Sign, parse
from autoresearchd.log import wording
from autoresearchd.log.words import Reason, Series, Side
from autoresearchd.measure import terms
from autoresearchd.measure.comparing import pairs
from autoresearchd.measure.comparing.paired import PairedLoop
from autoresearchd.measure.meters.meter import Readout
from autoresearchd.measure.probes import running
from autoresearchd.measure.probes.examination import Examination
from autoresearchd.measure.probes.probe import Probe, Unusable
from autoresearchd.measure.runner import RunFailed, new_seed, seeded
from autoresearchd.process.escort import NO_ESCORT, Escort
from autoresearchd.stats.comparison import Outcome
from autoresearchd.stats.stopping import until_decided
from autoresearchd.workspace.workspace import Workspace
from autoresearchd.workspace.worktrees import Worktree

_SHARE_OF_GAIN = 0.1  # So much of the measured gain must show. Starting up and making inputs dilute it.
_REMEMBERS = re.compile(r"(?i)lru_cache|functools\.cache|@cache\b|memoi[sz]|(?:cache|memo)(?:\[|\.(?:set|store)\()")


class _Clock:
    """The meter of a workload."""

    needs_warm_up = True

    def __init__(self, workspace: Workspace, workload: Probe) -> None:
        self._workspace = workspace
        self._workload = workload

    def read(self, worktree: Worktree, seed: int, escort: Escort = NO_ESCORT) -> Readout:
        with running.installed(self._workspace, self._workload, worktree) as variables:
            env = seeded(seed) | variables
            return Readout(self._workspace.check(worktree, self._workload.command, env=env, escort=escort).seconds)


def refusal(probe: Probe, examination: Examination, proposal: Proposal, bench: Bench) -> Lost | None:
    """The verdict on a candidate whose gain does not show. Raises Unusable if the workload is missing or faulty."""
    if bench.scrutiny.quantity == Quantity.SIZE or bench.evidence.is_simpler:  # It need not be faster.
        return None
    workload = probe.workload
    if workload is None and seems_to_remember(proposal):
        raise Unusable("has no `workload`, though the change seems to remember results")
    if workload is None:
        return None
    if failure := running.run(bench.workspace, workload, bench.sides.worktree(Side.BASE), new_seed()).failure:
        raise Unusable(f"has a `workload` that fails on the old code: it {failure}")
    if examination.misses(workload):
        raise Unusable("has a `workload` that never reaches the changed code")
    return _time(workload, bench)


def _time(workload: Probe, bench: Bench) -> Lost | None:
    comparison = bench.begin_comparison(Series.WORKLOAD)
    terms.set_workload_terms(comparison, bench.project, _SHARE_OF_GAIN * _measured_gain(bench))
    comparison.rule = replace(comparison.rule, repeats=bench.repeats)

    clock = _Clock(bench.workspace, workload)
    loop = PairedLoop(bench.sides, clock, comparison, step="workload pair", is_flaky=bool(bench.past.segment.failures))
    try:
        pairs.warm_up(bench.sides, clock)
        decision = loop.run(until_decided)
    except RunFailed as failure:
        if failure.side == Side.BASE:
            raise Unusable(f"has a `workload` that fails on the old code for some seeds\n{failure}") from None
        return Lost(Reason.HOLDOUT_FAILED, "the candidate fails on inputs that never repeat")

    gain = wording.percent(decision.gain or 0.0)
    if decision.outcome == Outcome.BETTER:
        bench.note(f"on inputs that never repeat, it gains {gain}")
        return None
    if decision.outcome == Outcome.UNDECIDED:
        return Lost(Reason.UNDECIDED, "measuring ended before the gain had shown on inputs that never repeat")
    return Lost(Reason.HOLDOUT_FAILED, f"the gain does not show on inputs that never repeat ({gain})")


def _measured_gain(bench: Bench) -> float:
    """The gain on the metric, or on the best benchmark of a suite, up to 100%. A time cannot gain more."""
    metric = bench.evidence.metric
    assert metric, "only a winner is probed"
    gains = [benchmark.gain or 0.0 for benchmark in metric.benchmarks] or [metric.gain or 0.0]
    return min(max(gains), 1.0)


def seems_to_remember(proposal: Proposal) -> bool:
    lines = [line for file in parse(proposal.candidate.patch) for line in file.changed_lines]
    return any(line.sign == Sign.ADDED and _REMEMBERS.search(line.text) for line in lines)
