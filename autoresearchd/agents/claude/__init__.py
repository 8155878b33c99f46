"""Claude Code as the agent."""
