"""One file per agent, behind one small protocol."""
