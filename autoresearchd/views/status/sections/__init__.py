"""The three sections of the text that `status` prints."""
