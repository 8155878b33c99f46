"""Two commits side by side, in worktrees that are treated alike."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, suppress

from msgspec import structs

from autoresearchd.base import labels
from autoresearchd.log.progress import Progress
from autoresearchd.log.records import Sample
from autoresearchd.log.words import Side
from autoresearchd.measure.kept_base import KeptBase
from autoresearchd.measure.meters.meter import Meter
from autoresearchd.measure.runner import TRIES, RunFailed, Runner, dice
from autoresearchd.process.observer import Observer
from autoresearchd.stats.sequential import pair_order
from autoresearchd.workspace.workspace import Workspace
from autoresearchd.workspace.worktrees import Worktree

BASE_FIRST = (Side.BASE, Side.CANDIDATE)
CANDIDATE_FIRST = (Side.CANDIDATE, Side.BASE)


class Sides:
    """Each side is prepared when it is first needed. Methods that run anything raise RunFailed."""

    def __init__(
        self,
        workspace: Workspace,
        progress: Progress,
        commits: dict[Side, str],
        *,
        keeps_base: bool = False,
        subject: str = "",
        candidate_tries: int = TRIES,
        runs_benchmarks: bool = True,
        may_fail_benchmarks: Collection[Side] = (),
    ) -> None:
        """`keeps_base` is for the base of experiments, whose build is reused. `subject` heads reports of progress."""
        self.workspace = workspace
        self.runner = Runner(workspace, candidate_tries)
        self.opened: dict[Side, Worktree] = {}
        self._progress = progress
        self._commits = commits
        self._heading = f"{subject}: " if subject else ""
        self._benchmarks = workspace.project.unmeasured if runs_benchmarks else []
        self._may_fail_benchmarks = may_fail_benchmarks
        self._exits = ExitStack()
        self._keeps_base = keeps_base
        self._restored: set[Side] = set()
        self._labels = dict(zip(BASE_FIRST, self._draw_labels(), strict=True))

    def prepare(self, side: Side) -> None:
        """Make a side's worktree and run the benchmarks that are not measured, unless that has been done.

        They run on the base too, as they may build or warm up what is measured. A kept build stands in for both.
        """
        if side in self.opened:
            return
        self.report(f"checks on the {side}")
        if not self._keeps_base or self._commits[side] != self._commits[Side.BASE]:
            self._build(side)
            return
        kept = KeptBase(self.workspace, self.runner, self._labels[side], self._commits[side], self._benchmarks)
        if worktree := kept.restore(self._exits):
            self.opened[side] = worktree
            self._restored.add(side)
        else:
            self._build(side)
            kept.keep(self.opened[side])

    def worktree(self, side: Side) -> Worktree:
        self.prepare(side)
        return self.opened[side]

    def sample(self, side: Side, meter: Meter, seed: int) -> Sample:
        """Run one side alone."""
        worktree = self.worktree(side)

        def read() -> Sample:
            observer = Observer()
            readout = meter.read(worktree, seed, observer)
            return Sample(
                side=side,
                seed=seed,
                value=readout.metric,
                guards=readout.guards,
                benchmarks=readout.benchmarks,
                memory=readout.memory,
                usage=observer.usage(),
            )

        return self.runner.repeating(side, read)

    def orders(self) -> Iterator[tuple[Side, Side]]:
        """For each pair of a comparison, the order in which the sides run."""
        for is_candidate_first in pair_order(dice):
            yield CANDIDATE_FIRST if is_candidate_first else BASE_FIRST

    def report(self, step: str) -> None:
        self._progress.measuring(self._heading + step)

    def note(self, text: str) -> None:
        self._progress.note(self._heading + text)

    def swap(self) -> None:
        """Give each side a fresh worktree at the other's path, so that what favoured one checkout does so no more."""
        self.close()
        self._labels = {Side.BASE: self._labels[Side.CANDIDATE], Side.CANDIDATE: self._labels[Side.BASE]}

    def close(self) -> None:
        """Remove the worktrees. Any later use gets fresh ones."""
        try:
            for side in self._restored & self.runner.gave_up_on:  # The copy may lack something, such as a cache.
                self.workspace.builds.drop(self._labels[side])
        finally:
            self._exits.close()
            self.opened.clear()
            self._restored.clear()

    def _draw_labels(self) -> list[str]:
        """The base's label and the candidate's. Chance decides, so that code cannot tell its side from its path."""
        if not self._keeps_base:
            return dice.sample(labels.SIDES, 2)
        kept = self.workspace.builds.labels_of(self._commits[Side.BASE])  # Drawn after the base's code was written.
        return sorted(dice.sample(labels.KEPT_SIDES, 2), key=lambda label: label not in kept)

    def _build(self, side: Side) -> None:
        if self._keeps_base:
            # Tools such as Bazel and Poetry keep part of a build elsewhere, under its path. This one overwrites that.
            self.workspace.builds.drop(self._labels[side])
        self.opened[side] = self.runner.repeating(side, lambda: self._open(side), is_counted=False)
        self._run_benchmarks(side)

    def _open(self, side: Side) -> Worktree:
        return self._exits.enter_context(self.workspace.worktree(self._labels[side], self._commits[side]))

    def _run_benchmarks(self, side: Side) -> None:
        if side not in self._may_fail_benchmarks:
            self.runner.check(side, self.opened[side], self._benchmarks)
            return
        for command in self._benchmarks:
            with suppress(RunFailed):
                self.runner.check(side, self.opened[side], [command])


class BaseAlone(Sides):
    """One commit in one worktree, standing for both sides. Whatever differs within its pairs is noise."""

    def __init__(self, workspace: Workspace, progress: Progress, commit: str, *, is_first: bool = False) -> None:
        super().__init__(workspace, progress, {Side.BASE: commit}, keeps_base=True, subject="baseline")
        # A baseline proves that a commit builds from nothing. Before the first, `init` has proved that of dependencies.
        if not is_first:
            workspace.dependencies.drop()
        for label in labels.KEPT_SIDES:
            workspace.builds.drop(label)

    def close(self) -> None:
        try:
            if Side.BASE in self.opened:  # By now the measured commands have compiled what they need, too.
                self.workspace.dependencies.keep(self.opened[Side.BASE])
        finally:
            super().close()

    def prepare(self, side: Side) -> None:
        super().prepare(Side.BASE)

    def worktree(self, side: Side) -> Worktree:
        return super().worktree(Side.BASE)

    def sample(self, side: Side, meter: Meter, seed: int) -> Sample:
        return structs.replace(super().sample(Side.BASE, meter, seed), side=side)
