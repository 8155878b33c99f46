"""Improving Claude's own config from what goes wrong in the user's sessions."""
