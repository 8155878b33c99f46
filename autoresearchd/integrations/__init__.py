"""Claude Code's hook and status line, installing them, and setting up projects."""
