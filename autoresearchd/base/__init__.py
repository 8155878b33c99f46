"""Paths, locks, atomic writes and text. Standard library only, so that it loads at once."""
