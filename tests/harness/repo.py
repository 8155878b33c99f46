"""A git repository of the user's."""

import subprocess

_OUR_WORKTREES = ("exp-*", "run-*")


class Repo:
    def __init__(self, world, path):
        self.world = world
        self.path = path

    def git(self, *arguments, check=True):
        command = ["git", "-C", str(self.path), *arguments]
        done = subprocess.run(command, env=self.world.env, capture_output=True, text=True, errors="surrogateescape")
        if check:
            assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files):
        for name, content in files.items():
            file = self.path / name
            file.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, str):
                content = content.encode()
            file.write_bytes(content)

    def commit(self, files, message="user's work"):
        self.write(files)
        self.git("add", "--", *files)
        self.git("commit", "-q", "-m", message)
        return self.tip("HEAD")

    def read(self, name):
        return (self.path / name).read_text()

    def tip(self, branch="main"):
        return self.git("rev-parse", branch)

    def subjects(self, branch="main"):
        return self.git("log", "--format=%s", branch).splitlines()

    def leftovers(self):
        """List the worktrees, locks and refs of ours that are still there. The refs of held winners count."""
        git_dir = self.path / ".git"
        found = []
        for pattern in _OUR_WORKTREES:
            found += self.path.glob(f"**/.worktrees/{pattern}")
            found += self.world.worktrees.glob(pattern)
            found += git_dir.glob(f"worktrees/{pattern}")
        found += git_dir.glob("**/*.lock")
        found += self.git("for-each-ref", "refs/autoresearch").splitlines()
        return found
