"""One experiment whose edits come from a person's own agent. From the candidate on, it is like any other."""

from dataclasses import replace
from pathlib import Path
from typing import Protocol

from autoresearchd.base import live, locks
from autoresearchd.base.errors import Failure
from autoresearchd.config.choices import Integrity
from autoresearchd.config.schema import Config, Project
from autoresearchd.experiment.authors.author import Author
from autoresearchd.experiment.authors.draft import Draft
from autoresearchd.experiment.mode import Mode
from autoresearchd.experiment.model import Errored, Judged, Plan, Proposal
from autoresearchd.experiment.paid_agent import PaidAgent
from autoresearchd.gate import gate
from autoresearchd.log import records, rows, wording
from autoresearchd.log.progress import Progress
from autoresearchd.log.project_log import ProjectLog
from autoresearchd.log.words import Reason
from autoresearchd.mcp.messages import Request, Step
from autoresearchd.mcp.preview import Previewer
from autoresearchd.worker import blocks, recovery
from autoresearchd.worker.turn import Turn
from autoresearchd.workspace.workspace import Workspace


class Client(Protocol):
    """The person's agent, as the experiment sees it."""

    def opened(self, plan: Plan, folder: Path, prompt: str) -> None: ...

    def wait(self) -> Request: ...

    def preview(self, previewer: Previewer) -> None: ...


class ClientAuthor(Author):
    """Hands the worktree to a client, and waits until that submits it or gives up."""

    def __init__(self, client: Client, draft: Draft, mode: Mode, previewer: Previewer, progress: Progress) -> None:
        self._client = client
        self._draft = draft
        self._mode = mode
        self._previewer = previewer
        self._progress = progress
        self._proposal = draft.blank()

    def propose(self, plan: Plan) -> Proposal:
        self._draft.save_edits_on_close()
        request = self._last_request(plan)
        blank = self._draft.blank()
        if request.action == Step.GIVE_UP and not self._draft.links.fault:
            account = blank.account.filled_from(request.report)
            return replace(blank, account=account, fault=Errored(Reason.INTERRUPTED, "given up"))
        self._proposal = self._draft.mark_if_repeat(self._draft.commit(blank, request.report))
        return self._proposal

    def interrupted(self) -> Judged:
        """Give the verdict on a cancelled experiment.

        A variant that was submitted is recorded, so that a client cannot drop one by cancelling it.
        """
        return Judged(self._proposal, Errored(Reason.INTERRUPTED, "its MCP client cancelled it, or went away"))

    def _last_request(self, plan: Plan) -> Request:
        """Serve previews until a request comes that ends the experiment."""
        prompt = self._mode.prompt(plan)
        records.write(plan.project.name, plan.number, "prompt.md", prompt.encode())
        self._stand_by(plan)
        with self._draft.links.watching(is_confined=False):
            self._client.opened(plan, self._draft.worktree.folder, prompt)
            request = self._client.wait()
        while request.action == Step.PREVIEW and not self._draft.links.fault:
            self._client.preview(self._previewer)
            self._stand_by(plan)
            with self._draft.links.watching(is_confined=False):
                request = self._client.wait()
        return request

    def _stand_by(self, plan: Plan) -> None:
        self._progress.editing(f"#{plan.number}: open in an MCP client")


class ByHand:
    def __init__(
        self, config_file: Path, config: Config, project: Project, log: ProjectLog, progress: Progress
    ) -> None:
        self._config_file = config_file
        self._config = config
        self._project = project
        self._log = log
        self._progress = progress

    def conduct(self, client: Client, *, takes_idea: bool) -> rows.Experiment:
        """Run one experiment with the client as its author. The project's lock is held until it has its row."""
        project = self._project
        if problem := _unfit(project):
            raise Failure(f"{project.name} {problem}. Use `{wording.command('run', project)}` instead.")
        try:
            with (
                recovery.claim(project.name, project, self._log.whole),
                blocks.on_failure(self._config, project, self._log),
            ):
                return self._conduct(client, takes_idea=takes_idea)
        except locks.Taken:
            raise _taken(project.name) from None
        except gate.Closed as closed:
            raise Failure(f"{project.name} cannot begin an experiment: {closed}.") from None

    def _conduct(self, client: Client, *, takes_idea: bool) -> rows.Experiment:
        log = self._log
        blocks.lift(log)
        workspace = Workspace(self._config, self._config_file, self._project, log.past.time_factor)
        turn = Turn(self._config, workspace, log, self._progress)
        plan = turn.plan_by_hand(takes_idea=takes_idea)

        def make_author(mode: Mode, draft: Draft, _agent: PaidAgent | None) -> Author:
            return ClientAuthor(client, draft, mode, Previewer(draft, workspace, log, self._progress), self._progress)

        row = turn.conduct(plan, make_author)
        if log.past.requests:  # They were left for the lock's holder, and no next turn is coming.
            turn.settle_branch(lands_unasked=False)
        return row


def _unfit(project: Project) -> str | None:
    if project.makes_findings:
        return f"is in `mode: {project.mode}`, which makes findings rather than changes"
    if project.is_sweep:
        return "is a sweep, which makes its own changes"
    if project.integrity == Integrity.CONFIRMATORY:
        return "has `integrity: confirmatory`, and your agent cannot be kept from the study's data"
    return None


def _taken(name: str) -> Failure:
    pid = live.read(locks.of_project(name)).get("pid")
    step = "Wait for it, or end it: Ctrl-C for `autoresearchd run`, abandon_experiment in another MCP client."
    if locks.is_held(locks.DAEMON):
        step += " The daemon's worker holds it even while paused: run `autoresearchd stop`, and `start` afterwards."
    return Failure(f"{name} is being run already, by process {pid}. {step}")
