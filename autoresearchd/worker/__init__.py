"""One project's loop: experiment after experiment."""
