"""The checks that a candidate behaves as its base does. Probes find out; docs/verdict.md says how."""

import time
from contextlib import suppress

from autoresearchd.agents.protocol import Role
from autoresearchd.base.errors import Blocked
from autoresearchd.base.text import one_line
from autoresearchd.experiment.bench import Bench
from autoresearchd.experiment.checks import critic
from autoresearchd.experiment.checks.behaviour import kept, workload, writer
from autoresearchd.experiment.checks.behaviour.report import behaviour_changed
from autoresearchd.experiment.model import PASSED, Evidence, Proposal, Result
from autoresearchd.measure.probes.examination import Examination
from autoresearchd.measure.probes.probe import Probe, Unusable
from autoresearchd.measure.probes.runs import Runs
from autoresearchd.measure.sides import Sides

_SECONDS_FOR_KEPT = 120  # After that, no further one is started.
_LEAST_SHARE_FOR_WRITER = 0.05  # Of the cap.
_NO_MONEY = "the cap left too little for a probe; raise budget.experiment_usd"
_USERS = "the project's probe"


def require_usable(command: str, base: Sides) -> None:
    """Try the user's own probe before any money is spent."""
    try:
        Runs(base, Probe(command))
    except Unusable as why:
        advice = "It must exit 0, and print the same lines to stdout for the same AUTORESEARCH_SEED."
        raise Blocked(f"The probe `{one_line(command)}` {why.summary}. {advice}\n{why.output}".rstrip()) from None


def meets_known_probes(proposal: Proposal, bench: Bench) -> Result:
    """Run the user's probe, and the kept ones for the same files.

    These cost no money, so they come before any measuring.
    """
    if command := bench.scrutiny.command:
        with suppress(Unusable):  # The later check says so.
            if differences := _examine(Probe(command), proposal, bench).differences():
                return behaviour_changed(differences, _USERS)
    if not bench.scrutiny.has_writer:
        return PASSED
    deadline = time.monotonic() + _SECONDS_FOR_KEPT
    for each in kept.in_same_files(proposal):
        if time.monotonic() > deadline:
            break
        try:
            differences = _examine(each.read(), proposal, bench).differences()
        except Unusable as why:
            each.retire()
            bench.note(f"the probe of #{each.experiment} is retired, as it {why.summary}")
            continue
        if differences:
            return behaviour_changed(differences, f"the probe of #{each.experiment}")
    return PASSED


def is_shown_alike(proposal: Proposal, bench: Bench) -> Result:
    """Show that a winner behaves as its base does, by the user's probe or by one that is written for it."""
    if command := bench.scrutiny.command:
        return _meets_users_probe(Probe(command), proposal, bench)
    if not bench.scrutiny.has_writer:
        return PASSED
    if earlier := proposal.earlier_win:
        if earlier.probe:
            return _meets_own_probe_again(proposal, bench)
        return Evidence(not_probed=earlier.not_probed or "it won while probes were off")
    if not _can_pay_writer(proposal, bench):
        return _by_earlier_probe(proposal, bench, _NO_MONEY)

    with writer.hire(proposal, bench) as hired:
        try:
            result = _have_written(hired, proposal, bench)
        except Unusable as why:
            result = _by_earlier_probe(proposal, bench, f"the probe {why.summary}")
    if isinstance(result, Evidence) and critic.has_answered(hired.as_critic):
        return critic.objection(hired.as_critic) or result + Evidence(is_approved=True)
    return result


def _meets_users_probe(probe: Probe, proposal: Proposal, bench: Bench) -> Result:
    try:
        return _compare(probe, _USERS, proposal, bench)
    except Unusable as why:
        return Evidence(not_probed=f"the probe {why.summary}")


def _meets_own_probe_again(winner: Proposal, bench: Bench) -> Result:
    """Run a winner's probe on its new base. What it showed on the old one says nothing here."""
    why_not = "its probe is no longer kept"
    for each in kept.of_experiment(winner.plan):
        try:
            return _compare(each.read(), "its probe", winner, bench)
        except Unusable as why:
            why_not = f"on its new base, the probe {why.summary}"
    return Evidence(not_probed=why_not)


def _compare(probe: Probe, whose: str, proposal: Proposal, bench: Bench) -> Result:
    """Run a probe on both sides, and return what it has shown, or how they differ. Raises Unusable."""
    examination = _examine(probe, proposal, bench)
    if differences := examination.differences():
        return behaviour_changed(differences, whose)
    return Evidence(probe=examination.shown())


def _have_written(hired: writer.ProbeWriter, proposal: Proposal, bench: Bench) -> Result:
    """Have a probe written, and judge by it. Raises Unusable.

    One with a fault goes back to its writer once, if there is money for that.
    """
    hired.ask(complaint=None)
    if _can_pay_writer(proposal, bench):
        try:
            return _judge_by(hired.probe(), proposal, bench, demands_workload=True)
        except Unusable as why:
            bench.note(f"sent back to its writer: the probe {why.summary}")
            hired.ask(complaint=f"The probe {why}")
    return _judge_by(hired.probe(), proposal, bench)


def _can_pay_writer(proposal: Proposal, bench: Bench) -> bool:
    return bench.agent.allowance(Role.PROBE) > _LEAST_SHARE_FOR_WRITER * proposal.plan.allowance_usd


def _by_earlier_probe(proposal: Proposal, bench: Bench, why_no_new_one: str) -> Result:
    """Judge by a probe that was written for another version in this experiment, and by its workload."""
    for each in kept.of_experiment(proposal.plan):
        with suppress(Unusable):
            return _judge_by(each.read(), proposal, bench)
    return Evidence(not_probed=why_no_new_one)


def _judge_by(probe: Probe, proposal: Proposal, bench: Bench, *, demands_workload: bool = False) -> Result:
    """Run a probe and its workload, and keep it if it proves anything. Any other raises Unusable."""
    examination = _examine(probe, proposal, bench)
    if differences := examination.differences():
        kept.keep(probe, proposal)
        return behaviour_changed(differences, "the probe")
    result: Result = Evidence(probe=examination.shown())

    try:
        result = workload.refusal(probe, examination, proposal, bench) or result
    except Unusable as why:
        if demands_workload:
            raise
        bench.note(f"not timed on inputs that never repeat, as the probe {why.summary}")
        if workload.seems_to_remember(proposal):
            result = Evidence(not_probed=f"the probe {why.summary}")
    kept.keep(probe, proposal)
    return result


def _examine(probe: Probe, proposal: Proposal, bench: Bench) -> Examination:
    bench.sides.report("probing its behaviour")
    return Examination(bench.sides, proposal.candidate, probe)
