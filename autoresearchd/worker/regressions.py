"""Measuring a done project again when its branch moves. No agent runs, so it costs nothing."""

from contextlib import closing

from autoresearchd.base.text import count, head, headline, printable
from autoresearchd.config.schema import Config
from autoresearchd.experiment.baseline import baseline
from autoresearchd.experiment.mode import Mode
from autoresearchd.gate import clock
from autoresearchd.log import rows, wording
from autoresearchd.log.fold import watch
from autoresearchd.log.progress import Progress
from autoresearchd.log.project_log import ProjectLog
from autoresearchd.log.words import Alarm, Observed, Side
from autoresearchd.measure import commits, machine
from autoresearchd.measure.runner import RunFailed
from autoresearchd.measure.sides import Sides
from autoresearchd.stats.comparison import Direction, Outcome
from autoresearchd.worker import halts
from autoresearchd.worker.hooks import Event, Hooks
from autoresearchd.workspace.scope.survey import survey
from autoresearchd.workspace.workspace import Workspace

_EXPERIMENTS_GRANTED = 5  # By `auto_advance`, for each suggestion.
_OBSERVED = {
    Outcome.BETTER: Observed.BETTER,
    Outcome.WORSE: Observed.WORSE,
    Outcome.NOT_BETTER: Observed.SAME,
    Outcome.UNDECIDED: Observed.SAME,
}


class Watcher:
    def __init__(self, mode: Mode, workspace: Workspace, log: ProjectLog, progress: Progress) -> None:
        self._mode = mode
        self._project = workspace.project
        self._workspace = workspace
        self._log = log
        self._progress = progress

    def look(self, config: Config) -> None:
        past = self._log.past
        if not (self._project.watch and past.segment.baseline):
            return
        if not (self._mode.is_watched() or past.watch.is_failing):
            return
        tip = self._workspace.tip()
        if tip != past.watch.seen and not clock.reasons(config):
            self._look_at(tip)

        past = self._log.past
        if self._project.measured and past.watch.suggestion is None and (stale := watch.staleness(past.last_gain)):
            self._suggest(Alarm.STALE, stale)

    def _look_at(self, tip: str) -> None:
        seen = self._observe(tip)
        if seen.metric:
            evidence = wording.evidence(seen.metric)
        else:
            evidence = seen.detail
        self._progress.note(f"watching {tip[:7]}, {seen.outcome}: {evidence}")
        if alarm := self._log.past.watch.alarm(seen):
            kind, detail = alarm
            self._suggest(kind, detail, seen)
        else:
            self._log.append(seen)
        if self._has_new_evaluation(seen):
            baseline.ensure(tip, self._mode, self._workspace, self._log, self._progress)

    def _observe(self, tip: str) -> rows.Observation:
        watched = self._log.past.watch
        seen = rows.Observation(
            project=self._project.name, commit=tip, base=watched.reference, outcome=Observed.UNKNOWN, loss=watched.loss
        )
        subject = f"watching {tip[:7]}"
        try:
            with machine.exclusive(self._progress, subject):
                self._compare(seen, subject)
        except RunFailed as failure:
            detail = f"{seen.base[:7]} cannot be measured in the same way: {failure}"
            if failure.side == Side.CANDIDATE:
                seen.outcome = Observed.FAILING
                detail = str(failure)
            seen.detail = head(printable(detail), 3000)
        return seen

    def _compare(self, seen: rows.Observation, subject: str) -> None:
        """Fill in how the new commit compares with the reference."""
        workspace = self._workspace
        both = {Side.CANDIDATE: seen.commit}
        if self._project.measured and workspace.repository.has(seen.base):
            both[Side.BASE] = commits.with_evaluation_of(workspace, seen.base, seen.commit)

        # A new test may well fail on old code.
        with closing(Sides(workspace, self._progress, both, subject=subject, may_fail_benchmarks=[Side.BASE])) as sides:
            comparison = commits.CommitComparison(sides, self._log.past.segment)
            comparison.prepare(*both)
            if not self._project.measured:
                seen.outcome = Observed.PASSING
                seen.detail = "every command passes"
            elif Side.BASE not in both:
                seen.detail = f"{seen.base[:7]} is no longer in the repository"
            else:
                outcome, seen.metric = comparison.decide()
                seen.outcome = _OBSERVED[outcome]
                seen.loss = self._total_loss(seen.loss, seen.outcome, seen.metric.gain)

    def _total_loss(self, earlier_loss: float, outcome: Observed, gain: float | None) -> float:
        """How much worse the project is than at its best, after one more observation."""
        if outcome == Observed.SAME:
            return earlier_loss
        if gain is None:  # A change from 0 has no fraction, and counts as a whole.
            gain = 1.0 if outcome == Observed.BETTER else -1.0
        if self._project.direction == Direction.LOWER:
            return max((1 + earlier_loss) * (1 - gain) - 1, 0.0)
        return max(1 - (1 - earlier_loss) * (1 + gain), 0.0)

    def _has_new_evaluation(self, seen: rows.Observation) -> bool:
        """Whether the code is no worse, but a new benchmark may put it short of its target."""
        past = self._log.past
        if self._project.metric.target is None or past.segment.baseline is None:
            return False
        if seen.outcome == Observed.FAILING or seen.loss:
            return False
        if seen.metric and halts.has_reached_target(self._project, past):
            return False
        files = survey(self._workspace.repository, self._project, seen.commit)
        return files.frozen_digest != past.segment.baseline.frozen

    def _suggest(self, kind: Alarm, detail: str, *causes: rows.Observation) -> None:
        """The observation that causes a suggestion is logged with it, so that a crash cannot part the two."""
        project = self._project
        is_advanced = project.auto_advance and kind != Alarm.STALE and project.has_prompt
        granted = 0
        if is_advanced:
            granted = _EXPERIMENTS_GRANTED
        self._log.append(*causes, rows.Suggestion(project=project.name, kind=kind, detail=detail, experiments=granted))

        summary = headline(detail)
        if granted:
            summary += f"; starting {count(granted, 'experiment')}"
        self._progress.note(summary)
        Hooks(project, self._log, self._progress).notify(Event.SUGGESTION, detail, kind=kind, experiments=granted)
