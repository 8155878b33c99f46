"""What is proved of a commit before any agent runs on it."""
