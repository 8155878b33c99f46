"""Finds what may be friction in one exchange."""
