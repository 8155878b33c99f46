"""Statistics, metric parsing and path rules. Pure: no I/O."""
