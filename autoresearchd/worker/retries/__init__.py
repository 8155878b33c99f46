"""Judging saved patches again with no author: which may be, when the worker does so by itself, and how."""
