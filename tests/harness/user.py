"""A person at work in their checkout, who remembers what it should hold."""

import subprocess
import threading


class User:
    def __init__(self, repo, dice):
        self.repo, self.dice, self.commands = repo, dice, 0
        self.between_commands = threading.Lock()
        self.commits = [repo.commit({"diary.txt": "", "staged.txt": ""})]
        repo.write({"staged.txt": "put aside"})
        repo.git("stash")
        self.stash = repo.tip("stash")
        self.files, self.staged = {}, ""
        self.on_main = True

    def act(self):
        with self.between_commands:
            self.commands += 1
            away = [self.come_back] * 4 if not self.on_main else [self.branch_off]
            self.dice.choice([self.edit, self.edit, self.stage, self.stage, self.commit, *away])()

    def edit(self):
        self.files[self.dice.choice(["untracked.txt", "notes.txt", "staged.txt"])] = f"edit {self.commands}"
        self.repo.write(self.files)

    def stage(self):
        if self._git("add", "staged.txt"):
            self.staged = self.files.get("staged.txt", "")

    def commit(self):
        message = f"user {self.commands}"
        self.repo.write({"diary.txt": message})
        if self._git("commit", "-m", message, "--", "diary.txt") and self.on_main:
            self.commits.append(self.repo.git("rev-list", "-1", "--grep", f"^{message}$", "main"))

    def branch_off(self):
        self.on_main = not self._git("switch", "-c", f"feature-{self.commands}")

    def come_back(self):
        self._git("checkout", "HEAD", "--", "diary.txt")
        self.on_main = self._git("switch", "main")

    def clears_up_after_a_power_cut(self):
        """What docs/safety.md tells them to do if git itself was cut off. Returns whether there was any need."""
        git = self.repo.path / ".git"
        locks = [*git.glob("*.lock"), *git.glob("refs/heads/*.lock")]
        for lock in locks:
            lock.unlink()
        if locks:
            self.repo.git("checkout", "HEAD", "--", "value.txt")
        return bool(locks)

    def losses(self):
        repo = self.repo
        found = [f"{name} was overwritten" for name, content in self.files.items() if repo.read(name) != content]
        if repo.git("show", ":staged.txt") != self.staged:
            found.append("the staged version of staged.txt changed")
        if repo.git("stash", "list", "--format=%H") != self.stash:
            found.append("the stash changed")
        if missing := set(self.commits) - set(repo.git("rev-list", "main").split()):
            found.append(f"commits are missing from main: {missing}")
        if stray := repo.git("log", "--branches", "--not", "main", "--oneline", "--grep=^experiment"):
            found.append(f"a winner landed on another branch: {stray}")
        mine = {*self.files, "diary.txt", "staged.txt"}
        if changed := {line.split()[-1] for line in repo.git("status", "--short").splitlines()} - mine:
            found.append(f"the checkout has changes that are not the user's: {changed}")
        return found

    def _git(self, *arguments):
        """A command can fail because another git holds a lock, as it can beside any editor's git plug-in."""
        command = ["git", "-C", self.repo.path, *arguments]
        return subprocess.run(command, env=self.repo.world.env, capture_output=True).returncode == 0
