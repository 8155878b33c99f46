"""Reading the files of other autoresearch tools."""
