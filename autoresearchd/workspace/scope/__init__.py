"""Which files an author may change, and which are frozen."""
