"""Writing our experiments in the formats of other autoresearch tools."""
