"""Git, checkouts, landing, child processes and the sandbox."""
