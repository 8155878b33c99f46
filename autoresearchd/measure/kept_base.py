"""A kept build in place of the base's set-up and checks."""

from contextlib import ExitStack

from autoresearchd.measure.diagnostics import Transcript
from autoresearchd.measure.runner import Runner
from autoresearchd.workspace.workspace import Workspace
from autoresearchd.workspace.worktrees import Worktree


class KeptBase:
    """The build of one commit under one label. Make this before building, so that a change meanwhile is noticed."""

    def __init__(self, workspace: Workspace, runner: Runner, label: str, commit: str, checks: list[str]) -> None:
        self._workspace = workspace
        self._runner = runner
        self._label = label
        self._checks = checks
        self._recipe = workspace.builds.recipe(commit, checks)

    def restore(self, exits: ExitStack) -> Worktree | None:
        """Make a worktree from the kept build, if that is still good. No command runs, so none counts as a try."""
        workspace = self._workspace
        build = workspace.builds.find(self._label, self._recipe)
        if build is None:
            return None
        with ExitStack() as on_failure:
            worktree = on_failure.enter_context(workspace.bare_worktree(self._label, build.commit))
            if not workspace.builds.restore(self._label, worktree):
                return None
            exits.push(on_failure.pop_all())
        workspace.dependencies.seed(worktree)  # The candidate gets them, and a measured command may be what builds.
        for command, lines in build.outputs.items():
            self._runner.record_pass(worktree, command, _transcript(lines))
        return worktree

    def keep(self, worktree: Worktree) -> None:
        """Keep a worktree that has just passed its checks, and what they printed, from which tests are counted."""
        outputs = {}
        for command in self._checks:
            output = self._runner.last_pass(worktree, command)
            if output and output.is_whole:
                outputs[command] = output.lines
        self._workspace.builds.keep(self._label, worktree, self._recipe, outputs)
        if not self._workspace.dependencies.suit(worktree):
            self._workspace.dependencies.keep(worktree)


def _transcript(lines: list[str]) -> Transcript:
    transcript = Transcript()
    for line in lines:
        transcript.feed(line)
    return transcript
