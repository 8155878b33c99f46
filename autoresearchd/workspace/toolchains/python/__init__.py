"""Python: running it, and seeing which of its lines run."""
