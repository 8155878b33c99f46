"""Whether a branch is shared with others, so that nothing should commit to it unasked."""

from contextlib import suppress

from autoresearchd.base.errors import Failure
from autoresearchd.git.repository import Repository

_COMMITS_LOOKED_AT = 200
_NOT_PEOPLE = ("[bot]", "autoresearchd@localhost")


def shares_branch(repository: Repository) -> bool:
    with suppress(Failure):
        branch = repository.default_branch()
        return _has_remote(repository, branch) and _has_other_authors(repository, branch)
    return False


def _has_remote(repository: Repository, branch: str) -> bool:
    if repository.git.maybe("config", f"branch.{branch}.remote") not in (None, "."):
        return True
    return bool(repository.git("for-each-ref", "--count=1", f"refs/remotes/*/{branch}"))


def _has_other_authors(repository: Repository, branch: str) -> bool:
    """One person may have several addresses, so either the name or the address marks a commit as the user's."""
    user = {(repository.git.maybe("config", key) or "").casefold() for key in ("user.name", "user.email")}
    limit = f"--max-count={_COMMITS_LOOKED_AT}"
    authors = repository.git.fields("log", "-z", "--no-show-signature", limit, "--format=%aN%n%aE", branch, "--")
    people = [author for author in authors if not any(mark in author for mark in _NOT_PEOPLE)]
    return any(user.isdisjoint(person.casefold().split("\n")) for person in people)
