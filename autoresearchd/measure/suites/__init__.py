"""Benchmark tools: for each, how to ask it for a short run and its results, and how to read those."""
