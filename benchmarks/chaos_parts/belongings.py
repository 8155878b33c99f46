"""What a user leaves lying around while a kill falls, and expects to find again."""

OUTPUT = "output of a long run\n"


class HiddenOutput:
    """A line in the file that winners change. A filter hides it from git, as one does a notebook's outputs."""

    def __init__(self, repo):
        self.repo = repo
        repo.write({".git/info/attributes": "value.txt filter=strip\n"})
        repo.git("config", "filter.strip.clean", "grep -v ^output")
        repo.write({"value.txt": repo.read("value.txt") + OUTPUT})
        repo.git("add", "value.txt")

    def take_back(self):
        """Put it away, and return a sentence for each loss."""
        losses = [] if OUTPUT in self.repo.read("value.txt") else ["a hidden output was erased"]
        (self.repo.path / "value.txt").unlink()
        (self.repo.path / ".git/info/attributes").unlink()
        self.repo.git("checkout", "HEAD", "--", "value.txt")
        return losses


class OwnWindow:
    """A window of the user's in our tmux session."""

    def __init__(self, world):
        self.world = world
        self.id = world.tmux("new-window", "-d", "-P", "-F", "#{window_id}", "-t", "=autoresearch:", "cat").strip()

    def take_back(self):
        if self.id not in self.world.tmux("list-windows", "-a", "-F", "#{window_id}", missing_ok=True).split():
            return ["the user's window was closed"]
        self.world.tmux("kill-window", "-t", self.id)
        return []
