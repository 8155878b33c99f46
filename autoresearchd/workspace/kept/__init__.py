"""What is kept of a base's build, so that the next experiment need not make it again."""
