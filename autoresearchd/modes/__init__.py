"""The modes. Each is a prompt, a list of checks and a way to record."""
