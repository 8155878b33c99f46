"""The supervisor and its tmux session."""
