"""The best version that has won a round so far. If the worker dies, recovery has it judged again."""

import msgspec

from autoresearchd.experiment.model import Plan, Proposal
from autoresearchd.log import records, rows

_SUFFIX = "won"


class _Saved(msgspec.Struct):
    description: str
    hypothesis: str
    learned: str
    patch: bytes


def save(proposal: Proposal) -> None:
    account = proposal.account
    saved = _Saved(account.description, account.hypothesis, account.learned, proposal.candidate.patch)
    records.write(proposal.plan.project.name, proposal.plan.number, _SUFFIX, msgspec.json.encode(saved), sync=True)


def forget(plan: Plan) -> None:
    records.remove(plan.project.name, plan.number, _SUFFIX)


def restore(row: rows.Experiment) -> bool:
    """Make the saved version the change of an interrupted experiment. Returns whether there was one."""
    content = records.read(row.project, row.id, _SUFFIX)
    if not content:
        return False
    saved = msgspec.json.decode(content, type=_Saved)
    records.write(row.project, row.id, "patch", saved.patch, sync=True)
    row.description = saved.description
    row.hypothesis = saved.hypothesis
    row.learned = saved.learned
    return True
