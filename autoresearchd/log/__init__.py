"""The append-only log, what is computed from it, and what a worker is doing now."""
