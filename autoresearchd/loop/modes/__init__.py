"""The modes. Each is a prompt and a way to compare; the loop, the log and landing are the same for all."""
