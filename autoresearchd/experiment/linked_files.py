"""Noticing an agent that writes to linked files. They are the user's own, and part of every measurement."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from autoresearchd.base import paths
from autoresearchd.base.text import listing
from autoresearchd.experiment.edits import won_version
from autoresearchd.experiment.model import Lost, Plan
from autoresearchd.log.words import Reason
from autoresearchd.workspace import links
from autoresearchd.workspace.workspace import Workspace

_ADVICE = "Check that, and use `copy` for `link`."


class LinkWatch:
    def __init__(self, plan: Plan, workspace: Workspace, block_project: Callable[[str], None]) -> None:
        self.fault: Lost | None = None  # Set once a linked file has changed.
        self._plan = plan
        self._workspace = workspace
        self._block_project = block_project

    @contextmanager
    def watching(self, *, is_confined: bool) -> Iterator[None]:
        """Block the project if a linked file changes meanwhile, since that needs the user's eyes."""
        if is_confined:  # The sandbox keeps them from being written.
            yield
            return
        linked = self._workspace.linked
        before = links.stamps(linked)
        try:
            yield
        finally:
            if changed := links.changed(before, links.stamps(linked)):
                self._report(listing([paths.shorten(file) for file in changed]))

    def _report(self, names: str) -> None:
        won_version.forget(self._plan)
        self._block_project(f"{names} changed while the agent ran, with no sandbox. {_ADVICE}")
        self.fault = Lost(Reason.FROZEN_PATH, f"{names} is linked, and may not be changed", spoils_evaluation=True)
