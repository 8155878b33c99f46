"""Running child processes, bounded in time and leaving nothing behind."""
