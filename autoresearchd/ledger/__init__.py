"""The append-only log, and what is computed from it."""
