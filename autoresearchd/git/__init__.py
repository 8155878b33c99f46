"""Everything that is asked of git: commits, patches, and moving a branch safely."""
