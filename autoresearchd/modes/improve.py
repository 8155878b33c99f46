"""`improve`: a number gets better, by more than its noise."""

from contextlib import closing

from autoresearchd.base.errors import Blocked
from autoresearchd.base.text import bullets
from autoresearchd.experiment.bench import Check
from autoresearchd.experiment.checks import commands, critic, gain, guards, limits
from autoresearchd.experiment.checks.behaviour import checks as behaviour
from autoresearchd.experiment.mode import Mode, Proof
from autoresearchd.experiment.model import Plan, Proposal
from autoresearchd.experiment.profile import base_profile, profiles
from autoresearchd.experiment.prompt import benchmarks
from autoresearchd.experiment.prompt.layout import Section
from autoresearchd.log import rows, summary, wording
from autoresearchd.log.words import Side
from autoresearchd.measure import first_readings, smallest_gain
from autoresearchd.measure.isolation import IsolationProof
from autoresearchd.measure.meters import table as meters
from autoresearchd.measure.sides import BaseAlone
from autoresearchd.workspace.scope.survey import Survey

_IS_SLOW = "The metric is slow. Do not run it yourself: it is measured for you when you finish."
_IS_SEEDED = "Each pair of runs gets a new AUTORESEARCH_SEED, from which the commands may draw their inputs."
_IS_PROBED = (
    "Old and new code are also compared on inputs that you cannot see. Results, errors and their order must stay "
    "exactly the same, for odd input too."
)
_IS_FLAKY = (
    "The commands are flaky: at times they fail on unchanged code. Repeat a run that fails before you blame "
    "your change, and put no such failure in `learned`."
)


class Improve(Mode):
    name = "improve"
    checks = (
        *limits.ALL,
        commands.pass_on_candidate,
        behaviour.meets_known_probes,
        gain.beats_base,
        commands.run_the_same_tests,
        commands.did_not_pass_by_luck,
        guards.are_kept,
        commands.left_evaluation_alone,
    )
    last_checks = (
        gain.shows_on_holdout,
        commands.left_evaluation_alone,
        critic.is_more_than_a_seed,
        behaviour.is_shown_alike,
        critic.approves,
    )
    has_rounds = True

    def require_ready(self) -> None:
        if not self.project.measured:
            raise Blocked("There is nothing to measure.")

    def prove(self, baseline: rows.Baseline, files: Survey, earlier: rows.Baseline | None) -> Proof:
        is_first = self._log.past.segment.baseline is None
        with closing(BaseAlone(self._workspace, self._progress, baseline.commit, is_first=is_first)) as base:
            worktree = base.worktree(Side.BASE)
            written_at = worktree.times_written(files.frozen)
            if command := self.project.probe_command:
                behaviour.require_usable(command, base)
            found = first_readings.FirstRuns(base, baseline, earlier).run()
            leftovers = list(worktree.changes(whole_folders=True))
            # A frozen file that holds the last results may come out as it was committed, but will not for a candidate.
            rewritten = worktree.times_written(files.frozen).items() - written_at.items()
            leftovers += sorted(path for path, _ in rewritten if path not in leftovers)
        if self.project.verify_isolation and not earlier:
            isolation = IsolationProof(self._workspace, self._progress, baseline.commit, files.editable)
            isolation.of_metric(found.constant, found.suite)
        return Proof(
            value=found.median,
            unit=found.unit,
            heading=found.heading,
            suite=found.suite,
            benchmarks=found.benchmarks,
            is_slow=found.is_slow,
            leftovers=leftovers,
            readings=found.readings,
        )

    def describe_baseline(self, baseline: rows.Baseline) -> str:
        description = first_readings.describe(self.project, self._log.past.segment, baseline)
        if warning := meters.warning(self.project.with_suite(baseline.suite), baseline.value):
            return f"{description}. {warning}"
        return description

    def prepare(self, base: str) -> None:
        baseline = self._log.past.segment.baseline
        if baseline and self.is_projects_own:
            base_profile.ensure(base, baseline, self._workspace, self._progress)

    def brief(self, plan: Plan) -> list[Section]:
        what = meters.describe(self.project.with_suite(plan.baseline.suite))
        lines = [what, *self._aims(plan), *self._conditions(plan)]
        return [
            Section("## Measurement", bullets(lines), 1.5),
            benchmarks.section(self._log.past, plan.baseline),
            base_profile.section(plan, self._log.past),
        ]

    def profile_of(self, version: Proposal) -> str:
        baseline = version.plan.baseline
        commit = version.candidate.commit
        if profiles.why_off(self._workspace, commit, baseline):
            return ""
        profile = base_profile.of_candidate(commit, baseline, self._workspace, self._progress)
        return profiles.describe(profile, self._log.past)

    def checks_not_previewed(self) -> dict[str, list[Check]]:
        own: dict[str, list[Check]] = {}
        if self.project.holdout:
            own["holdout"] = [gain.shows_on_holdout]
        if self.scrutiny.has_writer:
            own["probe"] = [behaviour.meets_known_probes, behaviour.is_shown_alike]
        return own | super().checks_not_previewed()

    def is_watched(self) -> bool:
        return True

    def _aims(self, plan: Plan) -> list[str]:
        """Where the metric stands, and how far it has to move."""
        past = self._log.past
        metric = self.project.metric
        lines = []
        latest = past.segment.proved.get(plan.base)
        if latest is not None:
            unit = " s" if self.project.with_suite(plan.baseline.suite).metric.is_wall_time else plan.baseline.unit
            lines.append(f"It now stands at {wording.number(latest, unit)}.")
        best = summary.best(self.project, past)
        if best and best.metric:
            lines.append(f"The best so far is {wording.number(best.metric.after, best.metric.unit)}, from #{best.id}.")
        if metric.target is not None:
            lines.append(f"The target is {wording.number(metric.target)}.")
        if smallest := smallest_gain.of(self.project, past.segment):
            lines.append(f"Through the noise, a gain of about {wording.size(smallest)} or more will show.")
        if metric.min_effect:
            lines.append(f"A gain below {metric.min_effect:.2%} is not kept.")
        return lines

    def _conditions(self, plan: Plan) -> list[str]:
        """What else a winner must meet."""
        project = self.project
        lines = []
        must_pass = project.benchmarks
        if plan.baseline.slow:
            lines.append(_IS_SLOW)
            must_pass = project.unmeasured
        if must_pass:
            demand = "These must pass, and run no fewer tests" if project.count_tests else "These must pass"
            lines.append(f"{demand}: {wording.commands(must_pass)}.")
        if self._log.past.segment.failures:
            lines.append(_IS_FLAKY)
        for guard in project.guards:
            lines.append(f"`{guard.name}` ({guard.direction} is better) may lose {guard.max_regression:.1%} in all.")
        lines.append(_IS_SEEDED)
        if plan.scrutiny.has_probe:
            lines.append(_IS_PROBED)
        if project.holdout:
            lines.append("The gain must also show on cases that you cannot see.")
        if project.keep_simpler:
            lines.append("A change that removes code and is no worse is kept too.")
        return lines
