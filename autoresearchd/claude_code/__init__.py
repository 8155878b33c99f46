"""What Claude Code itself runs: the hook and the status line. Standard library only, as it waits for them."""
