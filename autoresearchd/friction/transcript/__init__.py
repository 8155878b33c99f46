"""Reads one of Claude Code's transcripts as exchanges: what the user typed, and what followed."""
