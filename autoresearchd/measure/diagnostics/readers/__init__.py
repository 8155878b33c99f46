"""One reader for each tool. `reading.py` lists them.

A reader is given all lines of the output, which may be another tool's, and writes what it recognises into `Notes`.
The comment above a pattern is a sample of what it matches.
"""
