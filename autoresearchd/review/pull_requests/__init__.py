"""`finalize`: from winners to branches, each with the description of its pull request."""
