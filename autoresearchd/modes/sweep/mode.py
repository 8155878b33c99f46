"""The sweep as a mode, and as the author of its experiments."""

from dataclasses import replace

from autoresearchd.base.errors import Blocked
from autoresearchd.base.text import one_line
from autoresearchd.config.schema import Parameter
from autoresearchd.experiment.authors.author import Author
from autoresearchd.experiment.authors.draft import Draft
from autoresearchd.experiment.model import Plan, Proposal
from autoresearchd.log import rows
from autoresearchd.modes.improve import Improve
from autoresearchd.modes.sweep import search
from autoresearchd.modes.sweep.setting import Setting
from autoresearchd.workspace.scope.path_rules import PathRules

_FILE_MODES = ("100644", "100755")


class Sweep(Improve):
    def require_ready(self) -> None:
        rules = PathRules(self.project, [])
        for setting in self._settings(self._workspace.tip()):
            if not rules.is_editable(setting.parameter.file):
                file = one_line(setting.parameter.file)
                raise Blocked(f"The sweep may not change {file}. Correct `scope` or `frozen`.")
            setting.require_readable_values()

    def why_finished(self, base: str, baseline: rows.Baseline) -> str | None:
        if self.next_move(base) is None:
            return "no neighbouring setting is better (agent.parameters)"
        return None

    def can_try_ideas(self) -> bool:
        return False

    def next_move(self, base: str) -> search.Move | None:
        return search.next_move(self._settings(base), self._log.past.segment.settings)

    def _settings(self, commit: str) -> list[Setting]:
        repository = self._workspace.repository
        entries = repository.entries(commit)

        def read(parameter: Parameter) -> Setting:
            entry = entries.get(parameter.file)
            if entry is None or entry.mode not in _FILE_MODES:
                advice = "Commit it, or correct `agent.parameters`."
                raise Blocked(f"The sweep's {one_line(parameter.file)} is no tracked file. {advice}")
            return Setting(parameter, repository.content(entry.object))

        return [read(parameter) for parameter in self.project.agent.parameters]


class SweepAuthor(Author):
    """Sets one parameter to a neighbouring value."""

    def __init__(self, sweep: Sweep, draft: Draft) -> None:
        self._sweep = sweep
        self._draft = draft

    def propose(self, plan: Plan) -> Proposal:
        move = self._sweep.next_move(plan.base)
        if move is None:
            return self._draft.blank()
        file = self._draft.worktree.folder / move.parameter.file
        setting = Setting(move.parameter, file.read_bytes())
        file.write_bytes(setting.content_with(move.new))

        answer = {"description": f"set {setting.name} from {move.old} to {move.new}"}
        proposal = self._draft.commit(replace(self._draft.blank(), settings=[move.before, move.after]), answer)
        return self._draft.mark_if_repeat(proposal, by_description=False)  # All its descriptions are much alike.
