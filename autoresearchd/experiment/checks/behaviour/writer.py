"""The fresh agent that writes a probe, in a worktree of the base."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from autoresearchd.agents.protocol import TEXT, Role, Schema, object_of
from autoresearchd.base import labels
from autoresearchd.experiment.bench import Bench
from autoresearchd.experiment.checks import critic
from autoresearchd.experiment.checks.behaviour import prompt
from autoresearchd.experiment.linked_files import LinkWatch
from autoresearchd.experiment.model import Proposal
from autoresearchd.experiment.paid_agent import AgentFailed
from autoresearchd.log.words import Reason
from autoresearchd.measure.probes import probe as probes
from autoresearchd.measure.probes.probe import Probe
from autoresearchd.workspace.access import Actor
from autoresearchd.workspace.worktrees import Worktree

_PLAIN_ANSWER = object_of({"description": TEXT})


class ProbeWriter:
    def __init__(self, proposal: Proposal, bench: Bench, worktree: Worktree) -> None:
        self.as_critic: dict[str, Any] = {}  # Its answer, if it was asked to be that too.
        self._proposal = proposal
        self._bench = bench
        self._worktree = worktree
        self._links = LinkWatch(proposal.plan, bench.workspace, bench.agent.block_project)
        self._folder = worktree.scratch / "probe"
        self._folder.mkdir()

    def ask(self, complaint: str | None) -> None:
        """Have the probe written, or mended. An agent that fails may have left one all the same.

        Raises AgentFailed if it has to wait, or has written to a linked file.
        """
        scrutiny = self._bench.scrutiny
        is_critic = scrutiny.is_one_call and not critic.has_answered(self.as_critic)
        allowed = self._bench.agent.agent.describe_commands(self._bench.workspace, self._folder)
        text = prompt.write(self._proposal, str(self._folder), allowed, is_critic=is_critic, complaint=complaint)
        schema = critic.ANSWER if is_critic else _PLAIN_ANSWER
        self._bench.let_others_measure()
        with self._links.watching(is_confined=self._bench.workspace.sandboxed):
            answer = self._answer_to(text, schema)
        if self._links.fault:  # The idea is not at fault.
            raise AgentFailed(Reason.AGENT_ERROR, f"the probe's writer changed a file: {self._links.fault.detail}")
        if is_critic:
            self.as_critic = answer

    def probe(self) -> Probe:
        """Read what it has written. Raises Unusable."""
        return probes.read(self._folder)

    def _answer_to(self, text: str, schema: Schema) -> dict[str, Any]:
        try:
            return self._bench.agent.ask(Role.PROBE, text, self._worktree, schema=schema, probe_dir=self._folder).answer
        except AgentFailed as failure:
            if failure.verdict.reason == Reason.RATE_LIMITED:
                raise
            self._bench.note(f"the probe's writer failed: {failure}")
            return {}


@contextmanager
def hire(proposal: Proposal, bench: Bench) -> Iterator[ProbeWriter]:
    label = labels.of_agent(labels.Purpose.PROBE, proposal.plan.number)
    bench.let_others_measure()
    with bench.workspace.worktree(label, proposal.plan.base, Actor.AGENT) as worktree:
        yield ProbeWriter(proposal, bench, worktree)
