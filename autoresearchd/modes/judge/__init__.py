"""`mode: judge`, for prose and Claude config."""
