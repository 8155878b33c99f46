"""What the tmux session's panes show."""
