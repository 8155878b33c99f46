"""The config's schema, and reading it."""
