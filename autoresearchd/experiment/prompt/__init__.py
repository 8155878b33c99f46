"""What the author of an experiment is told."""
