"""Finds what goes wrong again and again in the user's Claude Code sessions, from their transcripts, with no model."""
