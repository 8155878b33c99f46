"""A project's experiments as git's history has them now, whatever the user has rebased or reverted since."""

import re
from dataclasses import dataclass

from autoresearchd.git.repository import Repository

_REVERTS = "^This reverts commit "


@dataclass(frozen=True)
class Merges:
    on_branch: dict[int, tuple[str, str]]  # By id: the commit and its parent.
    reverted: set[str]
    ground: str | None  # The parent of the first that stands, or of an earlier one that was reverted only after it.


def among(repository: Repository, project: str, *revisions: str) -> Merges:
    trailers = (f"%(trailers:key=Autoresearch-{key},valueonly)" for key in ("Project", "Experiment"))
    form = "--format=" + "%x00".join(["%H %P", *trailers, "%b"])
    wanted = ["--basic-regexp", "--grep=^Autoresearch-Project: ", f"--grep={_REVERTS}"]
    fields = repository.git.fields("log", "-z", "--topo-order", "--no-show-signature", form, *wanted, *revisions, "--")
    on_branch, reverted, ground = {}, set[str](), None
    reverted_later = set[str]()
    for commits, name, number, body in zip(*(fields[start::4] for start in range(4)), strict=False):  # Newest first.
        commit, parent = [*commits.split(), ""][:2]
        if name.strip() == project and number.strip().isdecimal() and parent:
            if commit not in reverted:
                on_branch[int(number)], ground, reverted_later = (commit, parent), parent, set(reverted)
            elif commit in reverted_later:
                ground = parent
        elif commit not in reverted:
            reverted.update(re.findall(f"(?m){_REVERTS}([0-9a-f]+)", body))
    return Merges(on_branch, reverted, ground)
