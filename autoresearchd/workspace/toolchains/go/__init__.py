"""Go: building and timing it, and seeing which of its lines run."""
