"""The agent that writes a workload. It is no experiment, but is paid from the same budget and has the same cap."""

from collections.abc import Iterator
from contextlib import contextmanager

from autoresearchd.agents import registry
from autoresearchd.agents.protocol import TEXT, Agent, Ending, Role, Task, object_of
from autoresearchd.base import labels
from autoresearchd.base.errors import Failure
from autoresearchd.base.text import one_line, quoted
from autoresearchd.config.schema import Config, Project
from autoresearchd.experiment.paid_agent import run_paid
from autoresearchd.gate import gate
from autoresearchd.log import rows, wording
from autoresearchd.log.log import Log
from autoresearchd.measure.probes import probe as probes
from autoresearchd.measure.probes.probe import Probe
from autoresearchd.setup.terminal import say
from autoresearchd.workspace.access import Actor
from autoresearchd.workspace.workspace import Workspace
from autoresearchd.workspace.worktrees import Worktree

_LEAST_USD = 0.01
_PROMPT = """\
# Write a workload

An automated loop will try to make this project faster, and has nothing good to time. Write the program that it will
time. Whatever that does is what gets faster, so it has to be what the project's users really do. The owner says:

{wish}

Read the project's docs and examples first, and use its public interface as they do.

Write a shell script called `run`, and any files that it needs, into this folder. `$AUTORESEARCH_PROBE_DIR` names it,
and will name a read-only copy when the workload runs:

    {folder}

- `run` is started with `sh`, in the project's folder of a fresh checkout. It must use that checkout's code, not an
  installed copy, and exit 0. Its wall time is the metric.
- It takes about a second, of which nearly all is spent in the project's code. Keep start-up, building and the making
  of inputs small. Use one thread if the project allows, and no sleep, network or fixed port.
- It draws varied, realistic inputs from the number in `$AUTORESEARCH_SEED`, so that no cache of results can win. Each
  seed should give about as much work.
- It uses what the code returns, and prints at most a line.

The project's checks: {checks}. Its set-up, which has run: {setup}. {allowed}
What you change in the working folder is thrown away. Run the workload before you finish, and end with the JSON object
{{"description": "what it does, in a sentence"}}.
"""
_SENT_BACK = "\n## Mend your workload\n\nThe folder holds your first try, which has come back:\n\n"


class WorkloadWriter:
    def __init__(self, agent: Agent, workspace: Workspace, worktree: Worktree, wish: str, usd: float) -> None:
        self.left_usd = usd
        self._agent = agent
        self._workspace = workspace
        self._worktree = worktree
        self._wish = wish
        self._folder = worktree.scratch / "workload"
        self._folder.mkdir()

    @property
    def has_money(self) -> bool:
        return self.left_usd >= _LEAST_USD

    def write(self, complaint: str | None = None) -> Probe:
        """Have the agent write a workload, or mend it.

        Raises Failure if the agent fails, and Unusable if it leaves no workload.
        """
        budget_usd = self.left_usd
        self.left_usd = 0.0  # Until the agent reports its cost.

        def settle(cost_usd: float) -> None:
            self.left_usd = budget_usd - cost_usd

        task = Task(
            role=Role.WORKLOAD,
            prompt=self._prompt(complaint),
            workspace=self._workspace,
            worktree=self._worktree,
            number=0,
            budget_usd=budget_usd,
            seconds=self._workspace.seconds,
            on_activity=lambda line: say(f"  {one_line(line)}"),
            on_cost=settle,
            schema=object_of({"description": TEXT}),
            probe_dir=self._folder,
        )
        reply = run_paid(self._agent, task)
        if reply.ending not in (Ending.FINISHED, Ending.LIMIT):
            raise Failure(f"The agent failed: {reply.message}")
        return probes.read(self._folder)

    def _prompt(self, complaint: str | None) -> str:
        project = self._workspace.project
        prompt = _PROMPT.format(
            wish=quoted(self._wish),
            folder=self._folder,
            checks=wording.commands(project.benchmarks) or "none",
            setup=wording.commands(project.setup) or "none",
            allowed=self._agent.describe_commands(self._workspace, self._folder),
        )
        if complaint:
            prompt += _SENT_BACK + quoted(complaint)
        return prompt


@contextmanager
def hire(config: Config, project: Project, workspace: Workspace, wish: str) -> Iterator[WorkloadWriter]:
    """Provide an agent that writes a workload.

    The whole cap is charged first, and what is left of it given back, so that a crash cannot lose a charge.
    """
    agent = registry.create(project)
    assert agent, "a sweep has a metric already"
    agent.check(workspace)
    log = Log()
    cap_usd = config.budget.experiment_usd
    with workspace.worktree(labels.of_agent(labels.Purpose.WORKLOAD), workspace.tip(), Actor.AGENT) as worktree:
        writer = WorkloadWriter(agent, workspace, worktree, wish, cap_usd)
        charge = rows.Charge(project=project.name, usd=cap_usd)
        try:
            with gate.passing_by_hand(config, log, project, pays=True):
                log.append(charge)
        except gate.Closed as closed:
            raise Failure(f"No agent can be paid now: {closed}.") from None
        try:
            yield writer
        finally:
            log.append(rows.Charge(project=project.name, usd=round(-writer.left_usd, 6), time=charge.time))
            say(f"The agent cost ${cap_usd - writer.left_usd:.2f}.")
