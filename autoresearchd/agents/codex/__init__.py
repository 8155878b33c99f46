"""Codex as the agent."""
