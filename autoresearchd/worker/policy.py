"""The policy: it chooses a project's next plan, or says why there is none."""

from dataclasses import replace

from autoresearchd.agents import registry
from autoresearchd.config import digests
from autoresearchd.config.choices import Integrity, StuckAction
from autoresearchd.config.schema import Config
from autoresearchd.experiment.baseline import baseline, sight
from autoresearchd.experiment.mode import Mode
from autoresearchd.experiment.model import Plan
from autoresearchd.gate import gate
from autoresearchd.log import rows
from autoresearchd.log.progress import Progress
from autoresearchd.log.project_log import ProjectLog
from autoresearchd.log.situation import Situation, State
from autoresearchd.log.words import Choice, Retry
from autoresearchd.modes.choice import Modes
from autoresearchd.worker import halts
from autoresearchd.workspace.workspace import Workspace


class Policy:
    """A plan that it returns has its id and its money reserved in the log. It raises gate.Closed if they cannot be."""

    def __init__(self, config: Config, workspace: Workspace, log: ProjectLog, progress: Progress, modes: Modes) -> None:
        self._config = config
        self._project = workspace.project
        self._workspace = workspace
        self._log = log
        self._progress = progress
        self._modes = modes

    def next_plan(self, base: str) -> Plan | Situation:
        """`base` is the latest held winner, or else the tip of the branch."""
        finding = None
        if self._is_repair_due():
            finding = self._modes.for_repairs().next_finding(base)
        mode = self._mode(finding)
        if not mode.builds_on_held:
            base = self._workspace.tip()
        proved = baseline.ensure(base, mode, self._workspace, self._log, self._progress)

        if not self.why_halted():
            self._finish_if_nothing_is_left(mode, proved, base)
        self.record_if_done()
        if halted := self.why_halted():  # The baseline may be at the target, or a pause may have come.
            return halted
        if mode.is_projects_own:
            with baseline.must_pass(self._workspace, base):
                sight.require_sight(base, self._workspace, self._log, self._progress)

        plan = self._unreserved_plan(mode, base, proved, pays=gate.is_paid(self._project.agent))
        subject = mode.next_subject()
        with gate.passing(self._config, self._log.whole, self._project):
            past = self._log.past
            idea = None
            if not past.watch.is_failing:
                idea = self._next_idea(mode)
            if idea is None:
                plan = replace(plan, subject=subject)
            is_advance = halts.is_advancing(self._project, past)
            return self._start(replace(plan, idea=idea, finding=finding, is_advance=is_advance))

    def plan_by_hand(self, base: str, *, takes_idea: bool) -> Plan:
        """A plan for a person's own agent. The stop and stuck rules do not bind that."""
        mode = self._modes.of_project()
        proved = self._prepare_for_unpaid_author(base, mode)
        if not mode.finishes_for_now and (nothing_left := mode.why_finished(base, proved)):
            raise gate.Closed([f"{nothing_left}, so no change could win. Try again when the branch has moved"])

        pays = self._pays_for_checks(mode, proved)
        plan = self._unreserved_plan(mode, base, proved, pays=pays)
        with gate.passing_by_hand(self._config, self._log.whole, self._project, pays=pays):
            idea = None
            if takes_idea:
                idea = self._next_idea(mode)
            return self._start(replace(plan, idea=idea))

    def plan_retry(self, base: str, mode: Mode, earlier: rows.Experiment, retry: Retry) -> Plan:
        """A plan to judge an earlier experiment's patch again. It needs money only if a check asks a model."""
        proved = self._prepare_for_unpaid_author(base, mode)
        pays = self._pays_for_checks(mode, proved)
        plan = self._unreserved_plan(mode, base, proved, pays=pays)
        plan = replace(plan, retry=retry, idea=earlier.idea, finding=earlier.repairs, is_advance=earlier.review)
        plan = replace(plan, subject=earlier.friction)
        passing = gate.passing_by_hand(self._config, self._log.whole, self._project, pays=pays)
        if pays and retry == Retry.AUTOMATIC:
            passing = gate.passing(self._config, self._log.whole, self._project)
        with passing:
            return self._start(plan, revisits=earlier.id)

    def why_halted(self) -> Situation | None:
        """Why no experiment may start. A project that is done may still repair its findings."""
        halted = halts.halt(self._project, self._log.past)
        if halted and halted.state == State.DONE and self._is_repair_due():
            return None
        return halted

    def record_if_done(self) -> None:
        """Log that the project has met a stop rule, with the commit from which it is watched."""
        past = self._log.past
        halted = halts.halt(self._project, past)
        if halted and halted.state == State.DONE and not halts.is_recorded_done(self._project, past):
            self._finish(halted.detail)

    def look_for_new_work(self) -> None:
        """Take up a project that had only run out of work. The stop rules count on from where they were."""
        past = self._log.past
        if not (past.done and past.done.for_now and past.segment.baseline):
            return
        reason = self._modes.of_project().why_finished(self._workspace.tip(), past.segment.baseline)
        if reason is None:
            self._log.append(rows.Done(project=self._project.name, detail="", commit="", conditions=""))
        elif reason != past.done.detail:
            self._finish(reason, for_now=True)

    def answer_if_stuck(self) -> None:
        """Give the answer that the config has for a stuck project, unless that is to ask."""
        action = self._project.stuck.action
        if action != StuckAction.ASK and halts.is_stuck(self._project, self._log.past):
            self._log.append(rows.Answer(project=self._project.name, choice=Choice(action)))

    def _prepare_for_unpaid_author(self, base: str, mode: Mode) -> rows.Baseline:
        """Prove the base, and get the mode ready. Of the halts, only a full stack of held winners is in the way."""
        if full := halts.too_many_held(self._project, self._log.past):
            raise gate.Closed([f"{full.detail}. Review them: `{full.command}`"])
        proved = baseline.ensure(base, mode, self._workspace, self._log, self._progress)
        mode.prepare(base)
        return proved

    def _pays_for_checks(self, mode: Mode, proved: rows.Baseline) -> bool:
        """Whether a plan with no author takes money. If so, raises Blocked unless the agent is fit to run."""
        pays = mode.pays_for_checks(proved)
        if pays and (agent := registry.create(self._project)):
            agent.check(self._workspace)
        return pays

    def _mode(self, finding: int | None) -> Mode:
        past = self._log.past
        if finding:
            return self._modes.for_repairs()
        if past.watch.is_failing and halts.is_advancing(self._project, past):
            return self._modes.for_failing_checks()
        return self._modes.of_project()

    def _is_repair_due(self) -> bool:
        past = self._log.past
        if not self._modes.flags.fix or halts.too_many_held(self._project, past):
            return False
        return bool(past.findings.to_repair())

    def _next_idea(self, mode: Mode) -> int | None:
        past = self._log.past
        waiting = past.waiting_ideas()
        if not waiting or not mode.can_try_ideas():
            return None
        first = waiting[0]
        # When the loop must change course, the ideas of the agents that led it there are passed over.
        if first.by is not None and past.memory.reason_to_change_course():
            return None
        return first.id

    def _finish_if_nothing_is_left(self, mode: Mode, proved: rows.Baseline, base: str) -> None:
        mode.prepare(base)
        reason = mode.why_finished(base, proved)
        past = self._log.past
        if reason and past.done and past.watch.granted:  # `auto_advance` is through, and the project done as before.
            self._finish(past.done.detail)
        elif reason:
            self._finish(reason, for_now=mode.finishes_for_now)

    def _finish(self, reason: str, *, for_now: bool = False) -> None:
        done = rows.Done(
            project=self._project.name,
            detail=reason,
            for_now=for_now,
            commit=self._workspace.tip(),
            conditions=digests.stop_conditions(self._project),
        )
        self._log.append(done)

    def _unreserved_plan(self, mode: Mode, base: str, proved: rows.Baseline, *, pays: bool) -> Plan:
        """All of a plan that can be settled before the log is locked."""
        return Plan(
            project=self._project,
            number=self._log.past.last_id + 1,
            mode=mode.name,
            base=base,
            base_tree=self._workspace.repository.tree(base),
            baseline=proved,
            allowance_usd=self._config.budget.experiment_usd if pays else 0.0,
            narrowed=self._log.past.narrowed,
        )

    def _start(self, plan: Plan, revisits: int | None = None) -> Plan:
        start = rows.Start(
            project=self._project.name,
            id=plan.number,
            path=self._project.path,
            base=plan.base,
            reserved_usd=plan.allowance_usd,
            mode=plan.mode,
            friction=plan.subject,
            exploratory=self._project.integrity == Integrity.EXPLORATORY,
            idea=plan.idea,
            review=plan.is_advance,
            repairs=plan.finding,
            retry=plan.retry,
            revisits=revisits,
        )
        self._log.append(start)
        return plan
