"""Where a project's commands run: worktrees, what they may reach, and which paths may change."""
