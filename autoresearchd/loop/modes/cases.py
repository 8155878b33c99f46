"""`judge` with `cases`: Claude config is measured, by how many tasks the agent gets right under it."""

import os
import shutil
from collections import Counter
from pathlib import Path

from autoresearchd.base import paths
from autoresearchd.base.errors import Blocked
from autoresearchd.base.text import one_line
from autoresearchd.config.schema import Case
from autoresearchd.experiment.prompt.layout import Section, bullets
from autoresearchd.git import compose
from autoresearchd.log.records import Sample
from autoresearchd.loop import asking
from autoresearchd.loop.attempt import Attempt, Dropped
from autoresearchd.loop.modes import config_checks, improve, judge
from autoresearchd.loop.modes.mode import Proof
from autoresearchd.loop.runner import Runner, Series, Side
from autoresearchd.loop.trial import trial_of
from autoresearchd.modes.judge import claude_config
from autoresearchd.workspace import implied, worktrees
from autoresearchd.workspace.path_rules import is_evaluation
from autoresearchd.workspace.workspace import CommandFailed
from autoresearchd.workspace.worktrees import Worktree, remove_tree

_NOT_COPIED = shutil.ignore_patterns(".git", ".claude", ".worktrees")


class Cases(judge.Judge):
    name = "cases"
    share = 0.7

    def prove(self, proof: Proof) -> None:
        for case in proof.job.project.cases:
            if not os.path.isdir(case.folder):
                raise Blocked(
                    f"A case's folder, {paths.shorten(case.folder)}, does not exist. Create it, or correct `cases`."
                )
        super().prove(proof)

    def brief(self, attempt: Attempt) -> list[Section]:
        lead = (
            "## Measurement\n\nAn agent does tasks under this config, before and after your change, and "
            "more of them must "
            "pass their checks. That must also hold for tasks that you cannot see. Those that you can:"
        )
        seen = [
            f"{number}: {one_line(case.prompt, 400)}"
            for number, case in enumerate(attempt.job.project.cases, 1)
            if not case.holdout
        ]
        return [Section(lead, bullets(seen), 2), self.checks(attempt)]

    def compare(self, attempt: Attempt) -> None:
        with trial_of(attempt, alone=False) as trial:
            judge.check(trial)
            if judge.carry_over(attempt):
                return
            trial.runner = runner = _CaseRunner(attempt)
            try:
                improve.require_gain(trial)
            except Dropped as dropped:
                raise Dropped(dropped.reason, dropped.detail or runner.failures_seen(), status=dropped.status) from None
            improve.require_gain_held_out(trial)


class _CaseRunner(Runner):
    """One reading is the share of the cases that pass."""

    needs_warm_up = False

    def __init__(self, attempt: Attempt) -> None:
        super().__init__(attempt.job.workspace)
        self._attempt, self._job = attempt, attempt.job
        self._failed: Counter[int] = Counter()

    def sample(self, side: Side, place: Worktree, series: Series, seed: int) -> Sample:
        cases = {
            number: case
            for number, case in enumerate(self._job.project.cases, 1)
            if case.holdout == (series == "holdout")
        }
        failed = [number for number, case in cases.items() if not self._passes(case, place.folder, seed)]
        self._failed.update(failed if (side, series) == ("candidate", "metric") else [])
        return Sample(side=side, seed=seed, value=1 - len(failed) / len(cases))

    def failures_seen(self) -> str:
        return f"under the change these cases failed: {', '.join(map(str, sorted(self._failed)))}" * bool(self._failed)

    def _passes(self, case: Case, config: Path, seed: int) -> bool:
        job, attempt = self._job, self._attempt
        asking.require_money(attempt, "case")
        empty = compose.side_by_side(job.repository, {})
        with worktrees.create(job.repository, job.project, f"exp-{attempt.number:04d}-t", empty) as place:
            place.detach_from_repository()
            shutil.copytree(case.folder, place.folder, symlinks=True, ignore=_NOT_COPIED, dirs_exist_ok=True)
            _install(config, place.folder / ".claude")
            if self._ask(case, place) == "limit":
                asking.require_money(attempt, "case")  # A task that the cap cut short says nothing of the config.
            if Path(os.path.realpath(place.folder)) != place.folder:  # Now a link, to a folder that is not ours.
                return False
            _restore_evaluation(case, place.folder)
            try:
                job.workspace.check(place, case.check, env={"AUTORESEARCH_SEED": str(seed)})
            except CommandFailed:
                return False
        return True

    def _ask(self, case: Case, place: Worktree) -> str:
        try:
            return asking.ask(self._attempt, "case", case.prompt, place).ending
        except Dropped as dropped:  # What the agent printed may quote a held-out case.
            detail = "the agent failed on a held-out case; its output is saved" if case.holdout else dropped.detail
            raise Dropped(dropped.reason, detail, status=dropped.status) from None


def _install(config: Path, target: Path) -> None:
    """An agent wrote this config a minute ago, so it gets no say in what the next one may do."""
    target.mkdir()
    for name in implied.CLAUDE_CONFIG:
        if (config / name).is_dir():
            shutil.copytree(config / name, target / name, ignore_dangling_symlinks=True)
        elif (config / name).is_file():
            shutil.copy(config / name, target / name)
    for path, text in config_checks.pages(target):
        (target / path).write_text(claude_config.without_powers(text), encoding="utf-8")


def _restore_evaluation(case: Case, folder: Path) -> None:
    """Put back the sample's tests and the files that the check names, whatever the agent did to them."""
    named = implied.named_paths([case.check]) | implied.recipe_paths([case.check])
    for file in Path(case.folder).rglob("*"):
        path = file.relative_to(case.folder)
        if (
            file.is_file()
            and path.parts[0] not in (".git", ".claude")
            and (str(path) in named or is_evaluation(str(path)))
        ):
            for blocker in [folder / each for each in reversed(path.parents[:-1])]:
                if blocker.is_symlink() or blocker.is_file():
                    blocker.unlink()
            remove_tree(folder / path)
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, folder / path)
