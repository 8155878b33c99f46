"""What the log's rows add up to. `history.py` is the whole, and the other files are its parts."""
