"""Completing a config that has been read: defaults that depend on other keys, and rules that span several."""
