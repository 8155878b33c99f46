"""Making a tree an experiment's candidate, and saving its patch without any API key."""

import os
from dataclasses import replace

from autoresearchd.base import environment
from autoresearchd.experiment.model import Lost, Plan, Proposal
from autoresearchd.git import candidate
from autoresearchd.git.repository import Repository
from autoresearchd.log import records
from autoresearchd.log.words import Reason

MOST_BYTES = 1024 * 1024


def adopt(proposal: Proposal, repository: Repository, tree: str) -> Proposal:
    """The proposal with `tree` as its candidate, committed on the plan's base."""
    plan = proposal.plan
    change = candidate.make(repository, plan.base, tree)
    if change is None:
        return replace(proposal, candidate=plan.no_change)

    repository.keep(plan.project.name, change.commit)
    save(plan, change.patch)
    if without_keys(change.patch) != change.patch:
        fault = Lost(Reason.OUT_OF_SCOPE, "the change holds one of your API keys")
        return replace(proposal, candidate=change, fault=fault)
    return replace(proposal, candidate=change)


def save(plan: Plan, patch: bytes) -> None:
    records.write(plan.project.name, plan.number, "patch", _cut(without_keys(patch)))


def without_keys(patch: bytes) -> bytes:
    for key in environment.key_values(os.environ):
        patch = patch.replace(key, b"[key]")
    return patch


def _cut(patch: bytes) -> bytes:
    if len(patch) <= MOST_BYTES:
        return patch
    return patch[:MOST_BYTES] + b"\n[the patch is cut off here]\n"
