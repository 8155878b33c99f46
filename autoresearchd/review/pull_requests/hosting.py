"""The commands that push a branch and open its pull request. They are only ever printed."""

import re
import shlex

from autoresearchd.git.repository import Repository
from autoresearchd.review.pull_requests.branch import Branch

_OWNER_IN_URL = re.compile(r"[:/]([\w-]+)/[^/]+/?$")


def commands(repository: Repository, target: str, branch: Branch) -> list[str]:
    """List the commands that push a branch and open its pull request.

    `target` is the user's branch, which may have another name on the remote.
    """
    upstream = repository.git.maybe("config", f"branch.{target}.merge") or target
    remote = _remote(repository, target)
    push = ["git", "push", "--set-upstream", remote, branch.name]
    head = _owner_of_fork(repository, remote, target) + branch.name
    create = ["gh", "pr", "create", "--base", upstream.removeprefix("refs/heads/"), "--head", head]
    create += ["--title", branch.title, "--body-file", branch.description]
    return [shlex.join(push), shlex.join(create)]


def _remote(repository: Repository, target: str) -> str:
    """The one that a plain `git push` on the user's branch would use."""
    for key in (f"branch.{target}.pushRemote", "remote.pushDefault", f"branch.{target}.remote"):
        remote = repository.git.maybe("config", key)
        if remote and remote != ".":
            return remote
    remotes = repository.git("remote").split()
    if len(remotes) == 1:
        return remotes[0]
    return "origin"


def _owner_of_fork(repository: Repository, remote: str, target: str) -> str:
    """As `OWNER:`, if the user pushes to another remote than they pull from. `gh` would look for the branch in that."""
    if repository.git.maybe("config", f"branch.{target}.remote") in (None, remote):
        return ""
    owner = _OWNER_IN_URL.search(repository.git.maybe("remote", "get-url", "--push", remote) or "")
    return f"{owner[1]}:" if owner else ""
