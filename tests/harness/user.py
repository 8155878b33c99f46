"""A person at work in their checkout, who remembers what it should hold."""

import subprocess
import threading

from harness.team import WINS


class User:
    def __init__(self, repo, dice, *, takes_winners=False):
        """With `takes_winners`, they squash the winners on our own branch onto main now and then."""
        self.takes_winners = takes_winners
        self.repo = repo
        self.dice = dice
        self.commands = 0
        self.between_commands = threading.Lock()
        self.on_main = True
        self.stays_on_branch = False  # Their own switch would replace a file that they care about.

        # What they expect to find again.
        self.commits = [repo.commit({"diary.txt": "", "staged.txt": "", "sedded.txt": "0"})]
        self.files = {}
        self.staged = ""
        repo.write({"staged.txt": "put aside"})
        repo.git("stash")
        self.stash = repo.tip("stash")

    def act(self):
        """Do one thing at random. An action that is listed more often is likelier."""
        with self.between_commands:
            self.commands += 1
            actions = [self.edit, self.edit, self.stage, self.stage, self.commit, self.sed, self.tidy]
            if self.on_main and self.takes_winners:
                actions += [self.squash_winners, self.amend]
            if self.on_main:
                actions.append(self.branch_off)
            else:
                actions += [self.come_back] * 4
            action = self.dice.choice(actions)
            action()

    def edit(self):
        name = self.dice.choice(["untracked.txt", "notes.txt", "staged.txt"])
        self.files[name] = f"edit {self.commands}"
        self.repo.write(self.files)

    def stage(self):
        if self._try_git("add", "staged.txt"):
            self.staged = self.files.get("staged.txt", "")

    def commit(self):
        message = f"user {self.commands}"
        self.repo.write({"diary.txt": message})
        has_committed = self._try_git("commit", "-m", message, "--", "diary.txt")
        if has_committed and self.on_main:
            self.commits.append(self.repo.git("rev-list", "-1", "--grep", f"^{message}$", "main"))

    def sed(self):
        """Edit every file of one name below the checkout, wherever it lies."""
        self.files["sedded.txt"] = str(self.commands)
        script = f"find . -name .git -prune -o -name sedded.txt -print | xargs sed -i 's/.*/{self.commands}/'"
        subprocess.run(script, shell=True, cwd=self.repo.path, env=self.repo.world.env, check=True)

    def tidy(self):
        self._try_git("clean", "-fdx")
        if not (self.repo.path / "untracked.txt").exists():
            self.files.pop("untracked.txt", None)
        if self._try_git("add", "-A"):
            self.staged = self.files.get("staged.txt", "")

    def squash_winners(self):
        self._try_git("checkout", WINS, "--", "value.txt")
        if self._try_git("commit", "-m", "Speed up", "value.txt"):
            self.commits.append(self.repo.tip())

    def amend(self):
        if self._try_git("commit", "--amend", "--only", "--allow-empty", "-m", f"amended {self.commands}"):
            self.commits[-1] = self.repo.tip()

    def branch_off(self):
        if not self.stays_on_branch and self._try_git("switch", "-c", f"feature-{self.commands}"):
            self.on_main = False

    def come_back(self):
        self._try_git("checkout", "HEAD", "--", "diary.txt")
        if self._try_git("switch", "main"):
            self.on_main = True

    def clears_up_after_a_power_cut(self):
        """Do what docs/safety.md says to do if git itself was cut off, and return whether there was any need."""
        git_dir = self.repo.path / ".git"
        locks = [*git_dir.glob("*.lock"), *git_dir.glob("refs/heads/**/*.lock")]
        if not locks:
            return False
        for lock in locks:
            lock.unlink()
        self.repo.git("checkout", "HEAD", "--", "value.txt")
        return True

    def mends_tears(self, needs):
        """Run the command that `status` gives for a tear, and return whether there was one."""
        commands = [need["command"] for need in needs if need["kind"] == "torn"]
        for command in commands:
            subprocess.run(command, shell=True, env=self.repo.world.env, check=True)
        return bool(commands)

    def losses(self):
        """Return a sentence for each thing that is not as they left it."""
        return [*self._check_uncommitted_work(), *self._check_branches(), *self._check_for_foreign_changes()]

    def _check_uncommitted_work(self):
        for name, content in self.files.items():
            if self.repo.read(name) != content:
                yield f"{name} was overwritten"
        if self.repo.git("show", ":staged.txt") != self.staged:
            yield "the staged version of staged.txt changed"
        if self.repo.git("stash", "list", "--format=%H") != self.stash:
            yield "the stash changed"

    def _check_branches(self):
        missing = set(self.commits) - set(self.repo.git("rev-list", "main").split())
        if missing:
            yield f"commits are missing from main: {missing}"
        stray = self.repo.git("log", "--branches=feature-*", "--not", "main", "--oneline", "--grep=^experiment")
        if stray:
            yield f"a winner landed on another branch: {stray}"

    def _check_for_foreign_changes(self):
        changed = {line.split()[-1] for line in self.repo.git("status", "--short").splitlines()}
        foreign = changed - {*self.files, "diary.txt", "staged.txt"}
        if foreign:
            yield f"the checkout has changes that are not the user's: {foreign}"

    def _try_git(self, *arguments):
        """Return whether a command worked. It fails while another git holds a lock, as beside any editor's plug-in."""
        command = ["git", "-C", self.repo.path, *arguments]
        done = subprocess.run(command, env=self.repo.world.env, capture_output=True)
        return done.returncode == 0
