"""Meters: each turns one run into readings."""
