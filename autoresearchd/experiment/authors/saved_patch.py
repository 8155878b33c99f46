"""The author of a retry, which proposes an earlier experiment's patch again."""

from dataclasses import replace

from autoresearchd.experiment.authors.author import Author
from autoresearchd.experiment.edits import patches
from autoresearchd.experiment.model import Account, Lost, Plan, Proposal
from autoresearchd.git import compose
from autoresearchd.log import records, rows
from autoresearchd.log.words import Reason
from autoresearchd.workspace.workspace import Workspace


class SavedPatch(Author):
    """Needs no worktree, and costs nothing."""

    def __init__(self, earlier: rows.Experiment, workspace: Workspace) -> None:
        self._earlier = earlier
        self._repository = workspace.repository
        self._branch = workspace.branch

    def propose(self, plan: Plan) -> Proposal:
        earlier = self._earlier
        account = Account(earlier.description, earlier.hypothesis, earlier.learned)  # The rest has been acted on.
        proposal = Proposal(plan, plan.no_change, account, revisits=earlier.id)

        patch = records.read(earlier.project, earlier.id, "patch")
        if not patch:
            return replace(proposal, fault=Lost(Reason.CONFLICT, f"the patch of #{earlier.id} is no longer saved"))
        tree = compose.with_patch(self._repository, plan.base, patch)
        if tree is None:
            detail = f"the patch of #{earlier.id} no longer applies to {self._branch}"
            return replace(proposal, fault=Lost(Reason.CONFLICT, detail))
        if tree == plan.base_tree:
            return replace(proposal, fault=Lost(Reason.NO_CHANGE, f"{self._branch} already has this change"))
        return patches.adopt(proposal, self._repository, tree)
