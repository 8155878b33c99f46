"""`mode: fix`, for commands that fail."""
