"""Node: installing and running it, and seeing which of its lines run."""
