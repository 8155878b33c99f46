"""A bare remote, and a colleague's clone in which pull requests are reviewed and merged."""

from harness.repo import Repo

WINS = "autoresearch/app/wins"


class Team:
    def __init__(self, world, repo):
        self.repo = repo
        self.remote = Repo(world, world.root / "remote.git")
        repo.git("init", "-q", "--bare", "-b", "main", str(self.remote.path))
        repo.git("remote", "add", "origin", str(self.remote.path))
        repo.git("push", "-q", "-u", "origin", "main")

        self.colleague = Repo(world, world.root / "colleague")
        repo.git("clone", "-q", str(self.remote.path), str(self.colleague.path))
        self.colleague.git("config", "user.name", "colleague")
        self.colleague.git("config", "user.email", "colleague@localhost")

    def pushes(self, files, message="a colleague's work"):
        self.colleague.git("pull", "-q", "--rebase")
        self.colleague.commit(files, message)
        self.colleague.git("push", "-q")

    def squashes(self, branch, message, edits=None):
        """Squash a pushed branch onto main, with `edits` from review."""
        colleague = self.colleague
        colleague.git("pull", "-q", "--rebase")
        colleague.git("merge", "--squash", f"origin/{branch}")
        colleague.write(edits or {})
        colleague.git("commit", "-q", "--all", "-m", message)
        colleague.git("push", "-q", "origin", "main", f":{branch}")

    def user_pulls(self):
        self.repo.git("pull", "-q", "--rebase", "--prune")
