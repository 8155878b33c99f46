"""Paths, locks and live files. Standard library only, so that it loads at once."""
