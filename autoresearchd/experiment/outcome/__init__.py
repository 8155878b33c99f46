"""What becomes of a verdict: its row in the log, and for a winner its commit on the branch."""
