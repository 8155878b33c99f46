"""The commands that push a branch and open its pull request. They are only ever printed."""

import shlex

from autoresearchd.git.repository import Repository
from autoresearchd.review.pull_requests.branch import Branch


def commands(repository: Repository, target: str, branch: Branch) -> list[str]:
    """`target` is the user's branch, which may have another name on the remote."""
    upstream = repository.git.maybe("config", f"branch.{target}.merge") or target
    push = ["git", "push", "--set-upstream", _remote(repository, target), branch.name]
    create = ["gh", "pr", "create", "--base", upstream.removeprefix("refs/heads/"), "--head", branch.name]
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
