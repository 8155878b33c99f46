"""The parts of Claude Code's own folder, for when that folder is a project."""

# What Claude Code reads as instructions. Nothing else in its folder is versioned or judged.
CLAUDE_FOLDERS = ("skills", "agents", "commands", "rules")
CLAUDE_CONFIG = ("CLAUDE.md", *CLAUDE_FOLDERS)

# Patterns as in a .gitignore. Not even `unfrozen` lifts these.
ALWAYS_FROZEN = (
    "/autoresearch.yaml",
    "/autoresearch/",
    "/skills/autoresearch/",
    "/settings*.json",
    "/.credentials.json",
    "/hooks/",  # They run outside any sandbox.
    ".gitignore",  # It is what keeps the login out of the repository.
)
