"""The whole system on a bundled sample, in a temporary home."""
