"""An author's edits as files: saving them, and telling them from repeats and from the commands' own output."""
