"""`fix`: from a failing state to one with no errors, one repair an experiment."""

import os
from dataclasses import replace

from autoresearchd.base.errors import Blocked
from autoresearchd.base.text import bullets, headline, listing
from autoresearchd.experiment.checks import commands, critic, limits
from autoresearchd.experiment.mode import Mode, Proof
from autoresearchd.experiment.model import Plan
from autoresearchd.experiment.prompt.layout import Section
from autoresearchd.log import rows, wording
from autoresearchd.measure import diagnostics
from autoresearchd.measure.count_errors import ErrorCount
from autoresearchd.measure.diagnostics import Stage
from autoresearchd.measure.isolation import IsolationProof
from autoresearchd.modes.fix import errors, rounds
from autoresearchd.workspace.scope.path_rules import PathRules
from autoresearchd.workspace.scope.survey import Survey
from autoresearchd.workspace.worktrees import Worktree

_RULES = [
    "Repair the cause of the first error below, and of others only if they share it. If earlier "
    "experiments failed on that one, or its file is frozen, take the next.",
    "The change is kept if the count falls on every run, nothing that passed now fails, and no fewer tests run.",
    "Do not hide an error. A new `noqa`, `type: ignore`, `@ts-ignore`, `eslint-disable`, skip mark or "
    "the like is refused, and so is a change to a linter's config, or a deleted file.",
]


class Fix(Mode):
    name = "fix"
    checks = (
        *limits.ALL,
        errors.hides_none,
        rounds.has_fewer_errors,
        commands.left_evaluation_alone,
        critic.is_more_than_a_seed,
        critic.approves,
    )
    commands_may_fail = True
    queues_next_ideas = False

    def require_ready(self) -> None:
        if not self.project.commands:
            raise Blocked("There is no command whose errors could be counted.")

    def prove(self, baseline: rows.Baseline, files: Survey, earlier: rows.Baseline | None) -> Proof:
        found, proof = errors.count_on_base(self._workspace, self._progress, baseline.commit)
        self._require_something_to_repair(found, files)
        if self.project.verify_isolation and not earlier and _would_show_more_errors(found):
            self._prove_isolation(found, baseline.commit, files)
        return replace(proof, value=len(found.errors))

    def describe_baseline(self, baseline: rows.Baseline) -> str:
        return headline(baseline.detail)

    def why_finished(self, base: str, baseline: rows.Baseline) -> str | None:
        if baseline.value:
            return None
        return "no errors are left"

    def brief(self, plan: Plan) -> list[Section]:
        aim = f"These must come to pass, and for now nothing else counts: {wording.commands(self.project.commands)}."
        return [
            Section("## The task", bullets([aim, *_RULES]), 2),
            Section("## The errors, in the order to take them", plan.baseline.detail, 6),
        ]

    def is_watched(self) -> bool:
        """New commits are checked only once no errors are left."""
        return not self._log.past.segment.latest

    def _require_something_to_repair(self, found: ErrorCount, files: Survey) -> None:
        out_of_reach = self._files_out_of_reach(found, files)
        if not out_of_reach:
            return
        text = (
            f"{len(out_of_reach)} of {found.tally()} lie in files that the agent may not change: "
            f"{listing(sorted(set(out_of_reach)))}. List them under `unfrozen` or `scope`, or repair them yourself."
        )
        if len(out_of_reach) == len(found.errors):
            raise Blocked(text)
        self._progress.note(text)

    def _files_out_of_reach(self, found: ErrorCount, files: Survey) -> list[str]:
        """The file of each error that no change in the scope could repair."""
        rules = PathRules(self.project, files.pinned)
        paths = []
        for error in found.errors:
            path = os.path.normpath(error.file)
            if not error.file or rules.is_editable(path):
                continue
            # A test's type errors may be repaired elsewhere. Its lint cannot, nor the types of a command's own file.
            if error.stage == Stage.LINT or (error.stage == Stage.TYPES and path in files.pinned):
                paths.append(path)
        return paths

    def _prove_isolation(self, found: ErrorCount, commit: str, files: Survey) -> None:
        def notices(worktree: Worktree) -> bool:
            return not ErrorCount(self._workspace, worktree).has_same_errors(found)

        proof = IsolationProof(self._workspace, self._progress, commit, files.editable)
        proof.require(notices, "The list of errors", "it stayed the same")


def _would_show_more_errors(found: ErrorCount) -> bool:
    """Errors of the build may stay as they are when more is broken, and an unknown tool's cannot be told apart."""
    if not found.errors or diagnostics.counts(found.runs).get(Stage.BUILD):
        return False
    return any(run.understood for run in found.runs)
